export type Files = Record<string, string>;

export interface LogEntry {
  /** Epoch milliseconds. */
  at: number;
  level: "info" | "warning" | "error" | "fatal";
  message: string;
  /** Lines of a stack trace, in the stack's own style. */
  trace?: string[];
}

/** A healthy little shop, laid out as one framework would have it. */
export interface Stack {
  name: string;
  files: Files;
  logPath: string;
  formatEntry(entry: LogEntry): string;
  /** What its status commands print, so that neither PHP nor Python need be installed. */
  commands: Record<string, string>;
}

/** `2027-03-01 09:00:00+00:00`. */
export function timestamp(at: number): string {
  return `${new Date(at).toISOString().slice(0, 19).replace("T", " ")}+00:00`;
}
