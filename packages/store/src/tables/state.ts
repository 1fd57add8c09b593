/** Whom a value belongs to. An empty `host` means that all hosts share it. */
export interface StateKey {
  kind: string;
  host: string;
  name: string;
}

export interface StateRecord extends StateKey {
  value: unknown;
}

/** Small JSON values: cursors, locks, schedules and the like. */
export interface StateTable {
  /** Gives `undefined` when there is none. */
  get(key: StateKey): Promise<unknown>;
  put(key: StateKey, value: unknown): Promise<void>;
  delete(key: StateKey): Promise<void>;
  /** By host, then name. */
  list(kind: string, host?: string): Promise<StateRecord[]>;
}
