/** One message that a log service kept. */
export interface Message {
  /** Epoch milliseconds. */
  time: number;
  text: string;
  /** Messages of one channel follow each other, as the lines of a file do. */
  channel: string;
}

/** Which messages to read. */
export interface Range {
  /** The position of the last message that has been seen. */
  after?: string;
  /** The position of the last message to give. */
  upTo?: string;
  /** Without `after`: how far back to go, by time or by count. */
  startTime?: number;
  maxMessages?: number;
}

export interface StreamReader {
  /** The program's whole environment. */
  env: Readonly<Record<string, string | undefined>>;
  signal: AbortSignal;
  onMessage(message: Message): void;
  /** Every message up to this position has been given. */
  onPosition(position: string): void;
  /** Messages after `after` may be gone. */
  onGap(): void;
}

/** Reads the log of one unit or container. Throws, with the remedy, if it cannot. */
export type Stream = (name: string, range: Range, reader: StreamReader) => Promise<void>;
