import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { CapabilityError } from "../capability-error.js";
import { mayBeWithin, pathBelow } from "../paths.js";
import { spellingsOf } from "../read-scope.js";
import { isDeniedPath } from "../secrets/denylist.js";
import type { Workspace } from "../workspace.js";
import { type GitResult, runGit } from "./run-git.js";

const MAX_LISTING_BYTES = 64 * 1024 * 1024;

export const DIFF_FLAGS = ["--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short"];

export interface Repository {
  /** Ends a `log` command. Keeps the application's commits, with both ends of every rename. */
  applicationOnly: readonly string[];
  /** Gives unmasked output, or undefined if there is more than `maxBytes` of it. */
  tryRead(args: readonly string[], maxBytes: number): Promise<string | undefined>;
  read(args: readonly string[]): Promise<string>;
  /** The commit's hash, if there is such a commit. */
  findCommit(revision: string): Promise<string | undefined>;
  /** Where two commits' histories part, or `from` if they share none. */
  findMergeBase(from: string, to: string): Promise<string>;
  /** A path from git as the application knows it, or undefined if it lies outside. */
  inApplication(gitPath: string): string | undefined;
  /** Whether a path from git is denied or hidden, inside the application or not. */
  isSecret(gitPath: string): boolean;
}

export async function openRepository(
  workspace: Workspace,
  signal: AbortSignal,
): Promise<Repository> {
  const { scope, env, mask, hiddenPaths = [] } = workspace;

  const run = (args: readonly string[], maxBytes = MAX_LISTING_BYTES): Promise<GitResult> =>
    runGit(args, { cwd: scope.root, env, signal, maxBytes });

  function outputOf(result: GitResult): string {
    if (result.code === 0) {
      return result.output;
    }

    const reason = mask.apply(result.failure).slice(0, 500);

    throw new CapabilityError("unreadable", `the git history could not be read: ${reason}`);
  }

  const located = await run(["rev-parse", "--show-prefix"]);
  const isMissing = /not a git repo|not installed/.test(located.failure);

  if (isMissing && !existsSync(join(scope.root, ".git"))) {
    throw new CapabilityError(
      "not_found",
      "the application is not a git repository.",
      "Go on without its history.",
    );
  }

  const prefix = outputOf(located).replace(/\n$/, "");
  const top = resolve(scope.root, prefix.replace(/[^/]+/g, ".."));
  const hidden = spellingsOf(hiddenPaths);

  async function tryRead(args: readonly string[], maxBytes: number): Promise<string | undefined> {
    const result = await run(args, maxBytes);

    return result.isTooLarge ? undefined : outputOf(result);
  }

  return {
    applicationOnly: prefix ? ["--full-diff", "--", "."] : ["--"],
    tryRead,

    async read(args) {
      const output = await tryRead(args, MAX_LISTING_BYTES);

      if (output === undefined) {
        throw new CapabilityError(
          "too_large",
          "these commits change too many files. Ask for fewer.",
        );
      }

      return output;
    },

    async findCommit(revision) {
      const result = await run(["rev-parse", "--quiet", "--verify", `${revision}^{commit}`]);
      const isUnknown = result.code === 1 || (result.code !== undefined && revision.includes("@"));

      return isUnknown && !result.output ? undefined : outputOf(result).trim();
    },

    findMergeBase: async (from, to) => (await run(["merge-base", from, to])).output.trim() || from,

    inApplication: (gitPath) => pathBelow(scope.root, resolve(top, gitPath)),

    isSecret: (gitPath) =>
      isDeniedPath(gitPath) || hidden.some((path) => mayBeWithin(path, resolve(top, gitPath))),
  };
}
