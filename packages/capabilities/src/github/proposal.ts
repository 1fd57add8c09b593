import { z } from "zod";
import { CapabilityError } from "../capability-error.js";
import type { Surroundings } from "../options.js";
import { pathBelow } from "../paths.js";
import { MASKED, type Mask } from "../secrets/mask.js";
import { refuseMaskedContent, type TextEdit, textEditsSchema } from "../text-edits.js";
import { checkRepositoryPath } from "./blocked-paths.js";

const MAX_FILES = 20;
export const MAX_CONTENT_BYTES = 1024 * 1024;

const fileSchema = z.strictObject({
  path: z.string().min(1),
  content: z.string().optional(),
  find: z.string().min(1).optional(),
  replace: z.string().optional(),
  all: z.boolean().optional(),
  edits: textEditsSchema.optional(),
});

/** Models also write one file without its list, or a table of contents by path. */
function asFileList(files: unknown): unknown {
  if (typeof files !== "object" || files === null || Array.isArray(files)) {
    return files;
  }

  return "path" in files
    ? [files]
    : Object.entries(files).map(([path, content]) => ({ path, content }));
}

export const proposalSchema = z.object({
  title: z
    .string()
    .trim()
    .min(1)
    .max(256)
    .regex(/^\P{Cc}*$/u, "must be one line"),
  body: z.string().max(65_536),
  files: z.preprocess(
    asFileList,
    z
      .array(fileSchema)
      .min(1)
      .max(MAX_FILES, `a pull request may change ${MAX_FILES} files at most`),
  ),
  base: z
    .string()
    .max(255)
    .regex(/^(?![./]|.*\.\.)[^\s~^:?*[\\]+$/, "must be a branch's name")
    .optional(),
});

export type FileRequest = { path: string } & ({ content: string } | { edits: TextEdit[] });

export interface Proposal {
  title: string;
  body: string;
  files: FileRequest[];
  base?: string;
}

export function refuseSecret(where: string): never {
  throw new CapabilityError(
    "denied",
    `${where} holds a secret or ${MASKED}, and a pull request may carry neither. Leave it out; to change a file that has one, use find and replace on other text.`,
  );
}

export function checkContentSize(texts: readonly string[]): void {
  if (texts.reduce((bytes, text) => bytes + Buffer.byteLength(text), 0) > MAX_CONTENT_BYTES) {
    throw new CapabilityError(
      "too_large",
      "a pull request's files may total 1 MB at most. Propose less.",
    );
  }
}

function checkText(where: string, text: string, mask: Mask): void {
  if (text.includes(MASKED) || mask.holdsKnownSecret(text) || mask.apply(text) !== text) {
    refuseSecret(where);
  }
}

function toFileRequest(path: string, file: z.output<typeof fileSchema>): FileRequest {
  const { content, edits, find, replace, all } = file;
  const isOneForm =
    [content, edits, find ?? replace].filter((form) => form !== undefined).length === 1;

  if (isOneForm && content !== undefined) {
    return { path, content };
  }

  if (isOneForm && edits) {
    return { path, edits };
  }

  if (isOneForm && find !== undefined && replace !== undefined) {
    return { path, edits: [{ find, replace, all }] };
  }

  throw new CapabilityError(
    "bad_argument",
    `give ${path} as one of {path, content}, {path, find, replace} or {path, edits={{find, replace}}}.`,
  );
}

function newTextOf(file: FileRequest): string {
  return "content" in file ? file.content : file.edits.map(({ replace }) => replace).join("\n");
}

/** Every guard that needs nothing from GitHub, so that a refused proposal sends nothing there. */
export function checkProposal(
  args: z.output<typeof proposalSchema>,
  surroundings: Surroundings,
): Proposal {
  const { mask } = surroundings;

  checkText("the title or body", `${args.title}\n${args.body}`, mask);
  checkText(
    "a path or the base",
    [args.base, ...args.files.map(({ path }) => path)].join("\n"),
    mask,
  );

  const files = args.files.map((file) =>
    toFileRequest(checkRepositoryPath(file.path, surroundings), file),
  );

  checkContentSize(files.map(newTextOf));

  for (const file of files) {
    refuseMaskedContent(file.path, newTextOf(file));
    checkText(`the change to ${file.path}`, newTextOf(file), mask);

    if (files.some((other) => other !== file && pathBelow(file.path, other.path) !== undefined)) {
      throw new CapabilityError(
        "bad_argument",
        `${file.path} is given twice. Give it once, with edits={{find, replace}, …} for several changes.`,
      );
    }
  }

  return { ...args, files };
}
