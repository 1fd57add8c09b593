import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import { maskedFor } from "../logs/log-mask.js";
import { MAX_KEY_LENGTH } from "../secrets/private-keys.js";
import type { Workspace } from "../workspace.js";
import {
  countFitting,
  decode,
  type OpenFile,
  readBytes,
  requireText,
  skipLines,
  splitLines,
  withFile,
} from "./text-file.js";

/** Masked along with a page, on both sides, so that a page never starts inside an unseen key. */
const CONTEXT_BYTES = MAX_KEY_LENGTH;

interface LineRange {
  offset: number;
  limit: number;
}

async function readWhole(file: OpenFile, { mask, limits }: Workspace): Promise<string> {
  if (file.bytes > limits.fileBytes) {
    throw new CapabilityError(
      "too_large",
      `${file.path} has ${file.bytes} bytes, over the limit of ${limits.fileBytes}. Read a part with read_file(path, offset, limit) or tail_file, or use logs or search_content.`,
    );
  }

  return mask.apply(decode(await readBytes(file, 0, file.bytes)));
}

async function readPage(
  file: OpenFile,
  { offset, limit }: LineRange,
  { mask, limits }: Workspace,
  signal: AbortSignal,
): Promise<string> {
  const { position: start } = await skipLines(file, 0, offset - 1, signal);
  const reach = { ...file, bytes: Math.min(file.bytes, start + limits.fileBytes + 1) };
  const { position: end } = await skipLines(reach, start, limit, signal);

  if (start === file.bytes) {
    return "";
  }

  const before = decode(await readBytes(file, start - CONTEXT_BYTES, start));
  const page = decode(await readBytes(file, start, end + CONTEXT_BYTES));
  const lines = splitLines(mask.apply(before + page)).slice(splitLines(before).length);

  // Counted in the file's own bytes, so that every line shown was masked with all its context.
  const fitting = countFitting(splitLines(page), limits.fileBytes);

  if (fitting >= Math.min(limit, lines.length)) {
    return lines.slice(0, limit).join("");
  }

  const [first = ""] = lines;
  const isFirstWhole = first.endsWith("\n") || end + CONTEXT_BYTES >= file.bytes;

  // A line that was not read to its end may stop in half a secret.
  const safeStart = Buffer.from(isFirstWhole ? first.trimEnd() : first.slice(0, -CONTEXT_BYTES));
  const shown =
    lines.slice(0, fitting).join("") || `${decode(safeStart.subarray(0, limits.fileBytes))}\n`;

  return `${shown}… [truncated at ${limits.fileBytes} bytes: continue with offset ${offset + Math.max(1, fitting)}]`;
}

export function createReadFile(workspace: Workspace): Capability {
  return defineCapability({
    name: "read_file",
    description:
      "A text file as a string. For a part: offset is the first line (from 1), limit the line count.",
    effect: "read",
    args: z.object({
      path: z.string(),
      offset: z.int().min(1).optional(),
      limit: z.int().min(1).optional(),
    }),

    handler: ({ path, offset, limit }, context) =>
      withFile(workspace.scope.locate(path), context, async (file) => {
        await requireText(file);

        if (offset === undefined && limit === undefined) {
          return readWhole(file, await maskedFor(file.path, workspace));
        }

        const range = { offset: offset ?? 1, limit: limit ?? Number.POSITIVE_INFINITY };

        return readPage(file, range, await maskedFor(file.path, workspace), context.signal);
      }),
  });
}
