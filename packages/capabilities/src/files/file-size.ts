import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import type { Workspace } from "../workspace.js";
import { isBinary, NEWLINE, type OpenFile, readBytes, skipLines, withFile } from "./text-file.js";

const UNITS = ["B", "KB", "MB", "GB", "TB"];

function humanSize(bytes: number): string {
  const power = Math.max(
    0,
    UNITS.findLastIndex((_, index) => bytes >= 1024 ** index),
  );

  return `${Number((bytes / 1024 ** power).toFixed(1))} ${UNITS[power]}`;
}

async function countLines(file: OpenFile, signal: AbortSignal): Promise<number> {
  const { skipped } = await skipLines(file, 0, Number.POSITIVE_INFINITY, signal);
  const [lastByte = NEWLINE] = await readBytes(file, file.bytes - 1, file.bytes);

  return lastByte === NEWLINE ? skipped : skipped + 1;
}

export function createFileSize({ scope, mask }: Workspace): Capability {
  return defineCapability({
    name: "file_size",
    description: "Returns {path, bytes, human, lines}.",
    effect: "read",
    args: z.object({ path: z.string() }),

    handler: ({ path }, context) =>
      withFile(scope.locate(path), context, async (file) => ({
        path: mask.apply(file.path),
        bytes: file.bytes,
        human: humanSize(file.bytes),
        ...((await isBinary(file)) ? {} : { lines: await countLines(file, context.signal) }),
      })),
  });
}
