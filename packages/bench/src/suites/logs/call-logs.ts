import { createCapabilities, parseArguments } from "@watch/capabilities";

export interface LogsResult {
  groups: { count: number; first_line: number; last_line: number; template: string }[];
  entries: number;
}

/** Calls `logs` as a script would. */
export async function callLogs(readRoot: string, ...values: unknown[]): Promise<LogsResult> {
  const logs = createCapabilities({ readRoot }).find(({ name }) => name === "logs");
  const context = { signal: new AbortController().signal, onLook: () => {} };

  return (await logs?.handler(parseArguments(logs, values), context)) as LogsResult;
}
