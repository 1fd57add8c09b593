export interface NewMessage {
  runId: string | null;
  channel: string;
  state: string;
  createdAt: number;
  nextAttemptAt: number;
  attempts: number;
  error: string | null;
  body: unknown;
  progress: unknown;
}

export interface MessageRecord extends NewMessage {
  id: number;
}

export interface OutboxTable {
  add(message: NewMessage): Promise<MessageRecord>;
  update(id: number, changes: Partial<NewMessage>): Promise<void>;
  /** Oldest first. */
  list(filter: {
    states?: readonly string[];
    runIds?: readonly string[];
    limit?: number;
  }): Promise<MessageRecord[]>;
  /** Deletes those in a state that were created before a time. */
  deleteBefore(state: string, at: number): Promise<void>;
}
