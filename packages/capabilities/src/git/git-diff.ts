import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import { lookAt } from "../file-errors.js";
import { pageArgs, pageOf } from "../paging.js";
import { pathBelow } from "../paths.js";
import type { Mask } from "../secrets/mask.js";
import type { Workspace } from "../workspace.js";
import {
  type ChangedFile,
  findSecretBlobs,
  LISTING_FLAGS,
  maskNames,
  parseChanges,
  selectVisible,
} from "./changed-files.js";
import { DIFF_FLAGS, openRepository, type Repository } from "./repository.js";
import { type Range, resolveRange } from "./revisions.js";

const FIND_RENAMES = ["-r", "--find-renames", "--find-copies"];
const HUNK_HEADER = /^@@ [^@]* @@/;

const args = z.object({
  commit: z.union([z.string().min(1), z.int().min(1).max(10_000)]).default("HEAD"),
  path: z.string().optional(),
  ...pageArgs(30),
});

/**
 * Masks the lines without their `+` and `-`, as they stand in the file. A hunk's heading goes:
 * git copies it from an earlier line and cuts it short, perhaps inside a secret.
 */
function maskPatch(patch: string, mask: Mask): string {
  const firstHunk = patch.indexOf("\n@@ ");
  const lines = firstHunk === -1 ? [] : patch.slice(firstHunk + 1).split("\n");
  const markers = lines.map((line) => HUNK_HEADER.exec(line)?.[0] ?? line.charAt(0));
  const content = lines.map((line) => (HUNK_HEADER.test(line) ? "" : line.slice(1)));
  const masked = mask.apply(content.join("\n")).split("\n");

  return markers.map((marker, index) => marker + masked[index]).join("\n");
}

/** Undefined if the patch is over `maxBytes`. */
function readPatch(
  repository: Repository,
  { from, to }: Range,
  { oldPath, path }: ChangedFile,
  maxBytes: number,
): Promise<string | undefined> {
  // Where a file became a folder, its name would also select everything in that folder.
  const pathspecs = [oldPath, path].flatMap((name) => [
    `:(top,literal)${name}`,
    `:(top,literal,exclude)${name}/`,
  ]);

  return repository.tryRead(
    ["diff-tree", "--patch", ...DIFF_FLAGS, ...FIND_RENAMES, from, to, "--", ...pathspecs],
    maxBytes,
  );
}

async function diff(
  request: z.output<typeof args>,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<object> {
  const { scope, mask, limits } = workspace;
  const within = scope.locate(request.path ?? ".").path;
  const repository = await openRepository(workspace, signal);
  const range = await resolveRange(repository, request.commit);

  const [listing, secretBlobs] = await Promise.all([
    repository.read([
      "diff-tree",
      ...LISTING_FLAGS,
      "--numstat",
      ...FIND_RENAMES,
      range.from,
      range.to,
    ]),
    findSecretBlobs(repository, ["--ignore-missing", "HEAD", range.to]),
  ]);

  const { visible, hidden } = selectVisible(parseChanges(listing), repository, secretBlobs);
  const wanted = visible.filter(
    ({ shown }) => within === "." || pathBelow(within, shown.path) !== undefined,
  );

  if (wanted.length === 0 && within !== ".") {
    throw new CapabilityError(
      "not_found",
      `${request.commit} changes no file at ${within}. Leave the path out to see all files. Write a range as one string, a..b.`,
    );
  }

  const page = pageOf("files", wanted, request);
  const files = [];
  let bytesLeft = limits.fileBytes;

  for (const { change, shown } of page.files) {
    const patch =
      shown.added === undefined ? "" : await readPatch(repository, range, change, bytesLeft);

    bytesLeft -= Buffer.byteLength(patch ?? "");
    page.truncated ||= patch === undefined;

    files.push({
      ...maskNames(shown, mask),
      patch:
        patch === undefined
          ? "… [truncated: too large. Ask for this path alone, or use read_file]"
          : maskPatch(patch, mask),
    });
  }

  return { ...page, files, hidden };
}

export function createGitDiff(workspace: Workspace): Capability {
  return defineCapability({
    name: "git_diff",
    description:
      'Patches of one commit (default HEAD), of "a..b", or of the last N. Returns {files={{path, status, patch}}, total, truncated}.',
    effect: "read",
    args,
    handler: (request, context) =>
      lookAt("git", context, () => diff(request, workspace, context.signal)),
  });
}
