import { LogError, LogReader, type ReadRequest, type ReadResult } from "@watch/logs";
import type { CallContext } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import { createLogAccess, type LogSurroundings, widenFolder } from "./log-access.js";

export type GuardedRead = (
  glob: string | string[],
  request: ReadRequest,
  context: CallContext,
) => Promise<ReadResult>;

/** Reads the logs of one run, inside the read scope, and reports each look. */
export function createGuardedRead(surroundings: LogSurroundings): GuardedRead {
  const { readRoot, mask, logCursor: cursor, now } = surroundings;
  const access = createLogAccess(surroundings);
  const reader = new LogReader({ access, mask: (text) => mask.apply(text), cursor, now });

  return async (glob, request, { signal, onLook }) => {
    const asked = [...new Set([glob].flat())];
    const patterns = await Promise.all(asked.map((pattern) => widenFolder(readRoot, pattern)));

    const result = await reader.read(patterns, { ...request, signal }).catch((error: unknown) => {
      if (error instanceof LogError && error.code === "unreadable") {
        onLook({ source: asked.join(", "), failure: error.message });
      }

      throw error instanceof LogError ? new CapabilityError(error.code, error.message) : error;
    });

    // A binary file that a pattern happens to match is no log, so it is no failed look.
    for (const { path, reason } of result.unreadable.filter(({ isBinary }) => !isBinary)) {
      onLook({ source: path, failure: reason });
    }

    for (const source of result.files) {
      onLook({ source });
    }

    return result;
  };
}
