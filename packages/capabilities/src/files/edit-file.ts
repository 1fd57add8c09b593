import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import { pathBelow } from "../paths.js";
import { applyTextEdits, type EditedText, refuseMaskedContent } from "../text-edits.js";
import type { Workspace } from "../workspace.js";
import {
  inspectTarget,
  isProtected,
  replaceFile,
  requireWithinBytes,
  writing,
} from "./write-target.js";

/** Past this many changed lines, a preview shows all of the old text and all of the new. */
const MAX_COMPARED_CHANGES = 1000;

const args = z.object({
  path: z.string().min(1),
  find: z.string().min(1).optional(),
  replace: z.string().optional(),
  all: z.boolean().optional(),
  content: z.string().optional(),
});

type Request = z.output<typeof args>;

interface Change {
  path: string;
  target: string;
  /** Absent for a new file, as is `before`. */
  stats?: Stats;
  before?: string;
  after: EditedText;
}

function locateEditable(asked: string, { scope, protectedPaths = [] }: Workspace): string {
  const { path, realPath } = scope.locate(resolve(scope.root, asked));
  const target = resolve(scope.root, path);

  if (pathBelow(scope.root, target) === undefined) {
    throw new CapabilityError(
      "denied",
      `${asked} is outside the application, so it cannot be edited.`,
    );
  }

  if (isProtected(target, protectedPaths) || isProtected(realPath, protectedPaths)) {
    throw new CapabilityError(
      "denied",
      `${asked} is protected: only the owner changes it. Report what should change instead.`,
    );
  }

  return path;
}

async function readEditable(path: string, target: string): Promise<string> {
  const bytes = await readFile(target);

  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw new CapabilityError(
      "bad_argument",
      `${path} is not UTF-8 text, and editing would damage it.`,
    );
  }

  return bytes.toString();
}

function edit(request: Request, before: string | undefined, { mask }: Workspace): EditedText {
  const { path, find, replace, all, content } = request;

  if (content !== undefined && find === undefined && replace === undefined) {
    refuseMaskedContent(path, content);

    return { text: content, masked: content };
  }

  if (content !== undefined || find === undefined || replace === undefined) {
    throw new CapabilityError(
      "bad_argument",
      "call edit_file(path, find, replace) to change a part, or edit_file{path=…, content=…} for a whole file.",
    );
  }

  if (before === undefined) {
    throw new CapabilityError(
      "not_found",
      `${path} does not exist. To create it, call edit_file{path=…, content=…}.`,
    );
  }

  return applyTextEdits(path, before, [{ find, replace, all }], mask);
}

async function prepare(request: Request, workspace: Workspace): Promise<Change> {
  const { scope, limits } = workspace;
  const path = locateEditable(request.path, workspace);
  const target = join(scope.root, path);
  const stats = await inspectTarget(scope.root, target);
  requireWithinBytes(path, stats?.size ?? 0, limits.fileBytes);

  const before = stats && (await readEditable(path, target));
  const after = edit(request, before, workspace);
  requireWithinBytes(path, Buffer.byteLength(after.text), limits.fileBytes);

  return { path, target, stats, before, after };
}

/** Secrets already in the file are masked. What the caller wrote is shown to the byte. */
async function diffOf({ path, before, after }: Change, { mask }: Workspace): Promise<string> {
  const { createTwoFilesPatch, FILE_HEADERS_ONLY } = await import("diff");
  const oldName = before === undefined ? "/dev/null" : `a/${path}`;
  const oldText = mask.apply(before ?? "");
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };

  const patch = (from: string, to: string): string =>
    createTwoFilesPatch(oldName, `b/${path}`, from, to, undefined, undefined, options);

  return (
    createTwoFilesPatch(oldName, `b/${path}`, oldText, after.masked, undefined, undefined, {
      ...options,
      maxEditLength: MAX_COMPARED_CHANGES,
    }) ?? patch(oldText, "") + patch("", after.masked)
  );
}

export function createEditFile(workspace: Workspace): Capability {
  return defineCapability({
    name: "edit_file",
    description:
      "Replaces the one occurrence of plain text find in an application file. {path=, content=} writes a whole file.",
    effect: "act",
    args,

    handler: (request) =>
      writing(request.path, async () => {
        const { path, target, stats, after } = await prepare(request, workspace);
        await replaceFile(target, after.text, stats);

        return `${stats ? "Edited" : "Created"} ${path}.`;
      }),

    preview: (request) =>
      writing(request.path, async () => {
        const change = await prepare(request, workspace);
        const { before } = change;

        return {
          format: "diff",
          text: await diffOf(change, workspace),
          fingerprint:
            before === undefined ? "absent" : createHash("sha256").update(before).digest("hex"),
        };
      }),
  });
}
