import { type CapabilityOptions, createCapabilities, parseArguments } from "@watch/capabilities";

export interface LogsResult {
  groups: { count: number; first_line: number; last_line: number; template: string }[];
  entries: number;
}

/** Calls `logs` as a script would, in a folder or with these options. */
export async function callLogs(
  where: string | CapabilityOptions,
  ...values: unknown[]
): Promise<LogsResult> {
  const options = typeof where === "string" ? { readRoot: where } : where;
  const logs = createCapabilities(options).find(({ name }) => name === "logs");
  const context = { signal: new AbortController().signal, onLook: () => {} };

  return (await logs?.handler(parseArguments(logs, values), context)) as LogsResult;
}
