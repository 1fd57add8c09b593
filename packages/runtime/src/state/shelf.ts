import type { Tables } from "@watch/store";

/** The host of a value that all hosts share. */
export const SHARED = "";

export interface Place {
  host: string;
  name: string;
}

/** A typed view of one kind of value in the store's state table. */
export interface Shelf<Value> {
  get(tables: Tables, place: Place): Promise<Value | undefined>;
  put(tables: Tables, place: Place, value: Value): Promise<void>;
  delete(tables: Tables, place: Place): Promise<void>;
  list(tables: Tables, host?: string): Promise<(Place & { value: Value })[]>;
}

/** `kind` and the shape of `Value` are part of the stored format. */
export function defineShelf<Value>(kind: string): Shelf<Value> {
  return {
    get: async ({ state }, { host, name }) => (await state.get({ kind, host, name })) as Value,
    put: ({ state }, { host, name }, value) => state.put({ kind, host, name }, value),
    delete: ({ state }, { host, name }) => state.delete({ kind, host, name }),
    list: async ({ state }, host) => (await state.list(kind, host)) as (Place & { value: Value })[],
  };
}

export function shared(name: string): Place {
  return { host: SHARED, name };
}

/** Where an agent's lock, cursors and findings are kept. One that roams takes them along. */
export function placeOf(agent: { name: string; host?: string }, thisHost: string): Place {
  return { host: agent.host === "any" ? "any" : thisHost, name: agent.name };
}
