import { createHash } from "node:crypto";
import { formatPatch, OMIT_HEADERS, type StructuredPatch, structuredPatch } from "diff";
import { CapabilityError } from "../capability-error.js";
import { compareText } from "../paths.js";
import type { Mask } from "../secrets/mask.js";
import { applyTextEdits } from "../text-edits.js";
import { type BaseBranch, type BaseFile, readBaseBranch } from "./base-branch.js";
import type { GitHub } from "./client.js";
import { checkContentSize, type FileRequest, type Proposal, refuseSecret } from "./proposal.js";

/** Past this many changed lines a diff takes seconds to find, and a file is shown as rewritten. */
const MAX_EDIT_LENGTH = 2000;

export interface FileChange {
  path: string;
  before?: BaseFile;
  text: string;
  /** Masked. */
  patch: StructuredPatch;
}

/** A proposal worked out against its base branch. */
export interface ChangeSet {
  base: BaseBranch;
  changes: FileChange[];
  /** The same for the same fix, however it is worded or given, and wherever its lines have moved. */
  branch: string;
}

export function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}

function patchOf(before: string, after: string): StructuredPatch {
  const patch = structuredPatch("", "", before, after, "", "", {
    context: 3,
    maxEditLength: MAX_EDIT_LENGTH,
  });

  if (patch) {
    return patch;
  }

  const removed = before.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const added = after.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const lines = [...removed.map((line) => `-${line}`), ...added.map((line) => `+${line}`)];

  const hunk = {
    oldStart: 1,
    oldLines: removed.length,
    newStart: 1,
    newLines: added.length,
    lines: lines.map((line) => line.replace(/\n$/, "")),
  };

  return { ...structuredPatch("", "", "", ""), hunks: [hunk] };
}

async function changeFile(file: FileRequest, base: BaseBranch, mask: Mask): Promise<FileChange> {
  const { path } = file;
  const before = await base.readFile(path);

  if ("edits" in file && !before) {
    throw new CapabilityError(
      "not_found",
      `${path} is not on ${base.name}. Give its path from the repository's root, or content for a new file.`,
    );
  }

  const original = before?.text ?? "";
  const { text, masked } =
    "edits" in file
      ? applyTextEdits(path, original, file.edits, mask)
      : { text: file.content, masked: file.content };

  // Pieces that are harmless apart may make a secret together, or uncover one.
  if (mask.apply(text) !== masked) {
    refuseSecret(`the change to ${path}`);
  }

  return { path, before, text, patch: patchOf(mask.apply(original), masked) };
}

export async function workOutChanges(
  github: GitHub,
  proposal: Proposal,
  mask: Mask,
): Promise<ChangeSet> {
  const base = await readBaseBranch(github, proposal.base);
  const all: FileChange[] = [];

  for (const file of proposal.files) {
    all.push(await changeFile(file, base, mask));
    checkContentSize(all.map(({ text }) => text));
  }

  const changes = all
    .filter(({ before, text }) => text !== before?.text)
    .sort((left, right) => compareText(left.path, right.path));

  if (changes.length === 0) {
    throw new CapabilityError(
      "bad_argument",
      `${base.name} already has this change. No pull request is needed.`,
    );
  }

  const fix = changes.map(({ path, patch }) => [path, patch.hunks.map(({ lines }) => lines)]);

  return { base, changes, branch: `watch/fix-${digest([base.name, fix]).slice(0, 12)}` };
}

export function formatChange({ path, before, patch }: FileChange): string {
  return `--- ${before ? `a/${path}` : "/dev/null"}\n+++ b/${path}\n${formatPatch(patch, OMIT_HEADERS)}`;
}
