import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import { maskedFor } from "../logs/log-mask.js";
import { MAX_KEY_LENGTH } from "../secrets/private-keys.js";
import type { Workspace } from "../workspace.js";
import {
  countFitting,
  decode,
  type OpenFile,
  readBytes,
  requireText,
  SAMPLE_BYTES,
  splitLines,
  withFile,
} from "./text-file.js";

const FIRST_WINDOW_BYTES = 32 * 1024;

/** Masked and then dropped, because a window may start in the middle of a secret. */
const EDGE_LENGTH = MAX_KEY_LENGTH;

/** The file's last `bytes` or so, masked. The first line may be partial unless `isWhole`. */
async function readWindow(
  file: OpenFile,
  bytes: number,
  { mask }: Workspace,
): Promise<{ lines: string[]; isWhole: boolean }> {
  const start = file.bytes - bytes - EDGE_LENGTH;
  const text = decode(await readBytes(file, start, file.bytes));

  // A log truncated under its writer has a hole of NUL bytes.
  const lines = splitLines(mask.apply(text.replace(/\0+/g, "")));

  if (start <= 0) {
    return { lines, isWhole: true };
  }

  const edgeLines = countFitting(splitLines(text), EDGE_LENGTH);
  const [first = "", ...rest] = lines.slice(edgeLines);

  return { lines: [rest.length > 0 ? "" : first.slice(EDGE_LENGTH), ...rest], isWhole: false };
}

function withinCap(lines: string[], isShort: boolean, maxBytes: number): string {
  const fitting = countFitting(lines.toReversed(), maxBytes);

  if (fitting === lines.length && !isShort) {
    return lines.join("");
  }

  const shown =
    fitting > 0
      ? lines.slice(-fitting).join("")
      : decode(Buffer.from(lines.at(-1) ?? "").subarray(-maxBytes));

  return `… [truncated: only the last ${maxBytes} bytes]\n${shown}`;
}

async function readTail(file: OpenFile, count: number, workspace: Workspace): Promise<string> {
  const { fileBytes } = workspace.limits;

  for (let bytes = FIRST_WINDOW_BYTES; ; bytes *= 8) {
    const { lines, isWhole } = await readWindow(file, Math.min(bytes, fileBytes), workspace);
    const hasEnough = isWhole || lines.length > count;

    if (hasEnough || bytes >= fileBytes) {
      return withinCap(lines.slice(-count), !hasEnough, fileBytes);
    }
  }
}

export function createTailFile(workspace: Workspace): Capability {
  return defineCapability({
    name: "tail_file",
    description: "The last lines (default 100) of a text file of any size, as a string.",
    effect: "read",
    args: z.object({ path: z.string(), lines: z.int().min(1).default(100) }),

    handler: ({ path, lines }, context) =>
      withFile(workspace.scope.locate(path), context, async (file) => {
        await requireText(file, file.bytes - SAMPLE_BYTES);

        return readTail(file, lines, await maskedFor(file.path, workspace));
      }),
  });
}
