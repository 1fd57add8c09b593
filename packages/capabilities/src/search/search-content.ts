import { join } from "node:path";
import { z } from "zod";
import { type CallContext, type Capability, defineCapability, type Look } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import { lookAt } from "../file-errors.js";
import { reportScan } from "../files/report-scan.js";
import { requireText, withFile } from "../files/text-file.js";
import { compileGlob } from "../glob-pattern.js";
import { pageArgs, pageOf } from "../paging.js";
import { type ScopedEntry, statEntry } from "../read-scope.js";
import type { Workspace } from "../workspace.js";
import { folderOf } from "./candidates.js";
import { findMatches } from "./find-matches.js";

const TIMEOUT_MS = 60_000;
const MAX_PATTERN_LENGTH = 2000;
const MAX_SKIPPED = 20;

const args = z.object({
  pattern: z
    .string()
    .min(1)
    .max(MAX_PATTERN_LENGTH)
    .regex(/^[^\0\r\n]*$/, "must be one line of text"),
  path: z.string().default("."),
  ...pageArgs(100),
});

/** As a regex, `$user` can match nothing, so the search would pass for proof that it is unused. */
function escapeVariables(pattern: string): string {
  return pattern.replace(/\\.|\$(?=\w)/g, (found) => (found === "$" ? "\\$" : found));
}

/** A path may name a folder, a file, or files by a glob. `*.php` means at any depth, as in grep. */
async function findTarget(
  path: string,
  { scope }: Workspace,
  context: CallContext,
): Promise<{ target: ScopedEntry; isAsked(name: string): boolean }> {
  const glob = /[*?]/.test(path)
    ? await compileGlob(path.includes("/") ? path : `**/${path}`)
    : undefined;
  const located = scope.locate(glob?.base ?? path);
  const onlyFailures = { ...context, onLook: (look: Look) => look.failure && context.onLook(look) };
  const target = await lookAt(located.path, onlyFailures, () => statEntry(located));

  if (!target.stats.isDirectory()) {
    await withFile(located, onlyFailures, async (file) =>
      file.path.endsWith(".gz") ? undefined : requireText(file),
    );
  }

  return { target, isAsked: (name) => glob?.matches(name.split("/")) ?? true };
}

async function search(
  request: z.output<typeof args>,
  workspace: Workspace,
  context: CallContext,
): Promise<object> {
  const { mask, limits } = workspace;
  const { target, isAsked } = await findTarget(request.path, workspace, context);
  const pathOf = (name: string): string =>
    target.stats.isDirectory() ? join(target.path, name) : target.path;

  const found = await findMatches(target, isAsked, {
    pattern: escapeVariables(request.pattern),
    cwd: folderOf(target),
    workspace,
    signal: context.signal,
  });

  const names = new Set(
    [...new Set(found.matches.map(({ name }) => name))].slice(0, limits.searchFiles),
  );
  const kept = found.matches.filter(({ name }) => names.has(name)).slice(0, limits.searchMatches);
  const page = pageOf("matches", kept, request, kept.length < found.matches.length);

  const skipped = found.skipped.slice(0, MAX_SKIPPED).map((name) => mask.apply(pathOf(name)));
  const failures = found.unreadable.map(({ name, reason }) => ({
    source: pathOf(name),
    failure: `${pathOf(name)} could not be read: ${reason}.`,
  }));

  return {
    ...page,
    matches: page.matches.map(({ name, line, text }) => ({
      path: mask.apply(pathOf(name)),
      line,
      text,
    })),
    ...(skipped.length > 0 && { skipped_archives: skipped }),
    ...reportScan(target.path, failures, context, mask),
  };
}

export function createSearchContent(workspace: Workspace): Capability {
  return defineCapability({
    name: "search_content",
    description:
      "Greps a folder, file or glob by regex (not a Lua pattern). Returns {matches={{path, line, text}}, total, truncated}.",
    effect: "read",
    args,

    async handler(request, context) {
      const deadline = AbortSignal.timeout(TIMEOUT_MS);

      try {
        return await search(request, workspace, {
          ...context,
          signal: AbortSignal.any([context.signal, deadline]),
        });
      } catch (error) {
        throw deadline.aborted
          ? new CapabilityError(
              "too_large",
              `the search took over ${TIMEOUT_MS / 1000} s. Give a narrower path.`,
            )
          : error;
      }
    },
  });
}
