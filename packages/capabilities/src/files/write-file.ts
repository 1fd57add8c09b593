import { constants } from "node:fs";
import { appendFile, mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import type { Surroundings } from "../options.js";
import { pathBelow, realLocation } from "../paths.js";
import { checkPathText, createReadScope, spellingsOf } from "../read-scope.js";
import {
  inspectTarget,
  isProtected,
  replaceFile,
  requireWithinBytes,
  writing,
} from "./write-target.js";

const APPEND_FLAGS =
  constants.O_WRONLY | constants.O_APPEND | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** Appends may grow a file to this many times the size of one write. */
const MAX_WRITES_PER_FILE = 16;

export function createWriteFile(surroundings: Surroundings, storageDir: string): Capability {
  const { mask, limits, hiddenPaths, protectedPaths = [] } = surroundings;

  function locateInStorage(asked: string): { dir: string; target: string } {
    checkPathText(asked);

    const dir = realLocation(storageDir);
    const name = spellingsOf([storageDir])
      .map((spelling) => pathBelow(spelling, resolve(dir, asked)))
      .find((rest) => rest !== undefined);

    if (name === undefined) {
      throw new CapabilityError(
        "denied",
        `${asked} is outside your storage folder. Use a relative name such as notes/today.md.`,
      );
    }

    const target = join(dir, name);
    const scope = createReadScope({ readRoot: dir, storageDir, hiddenPaths });
    const protectedInside = protectedPaths.filter((path) => pathBelow(dir, realLocation(path)));

    if (!scope.allows(target) || isProtected(target, protectedInside)) {
      throw new CapabilityError("denied", `the name ${asked} is reserved. Choose another.`);
    }

    return { dir, target };
  }

  return defineCapability({
    name: "write_file",
    description:
      "Saves text in your own storage folder, not in the application. Replaces unless append=true.",
    effect: "note",
    args: z.object({
      path: z.string().min(1),
      content: z.string(),
      append: z.boolean().default(false),
    }),

    handler: ({ path, content, append }) =>
      writing(path, async () => {
        const { dir, target } = locateInStorage(path);
        requireWithinBytes(path, Buffer.byteLength(content), limits.fileBytes);

        const text = mask.apply(content);
        const bytes = Buffer.byteLength(text);

        await mkdir(dir, { recursive: true, mode: 0o700 });

        const previous = await inspectTarget(dir, target);

        if (append && previous) {
          requireWithinBytes(path, previous.size + bytes, limits.fileBytes * MAX_WRITES_PER_FILE);
          await appendFile(target, text, { flag: APPEND_FLAGS });
        } else {
          await replaceFile(target, text, previous);
        }

        return mask.apply(
          `${append ? "Appended" : "Wrote"} ${bytes} ${bytes === 1 ? "byte" : "bytes"} to ${path}.`,
        );
      }),
  });
}
