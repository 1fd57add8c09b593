import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { CapabilityError } from "../capability-error.js";
import { mayBeWithin, pathBelow } from "../paths.js";
import { spellingsOf } from "../read-scope.js";
import { type ProgramResult, runProgram } from "../run-program.js";
import { isDeniedPath } from "../secrets/denylist.js";
import type { Workspace } from "../workspace.js";

const TIMEOUT_MS = 30_000;
const MAX_LISTING_BYTES = 64 * 1024 * 1024;

/**
 * A repository's own settings can name programs. These turn off each way to start one, and no
 * command here looks at the working tree, where filters would run. That makes it safe to read
 * a repository that belongs to another user, as a deployed one often does.
 */
const SETTINGS = [
  ...["core.fsmonitor=false", "core.hooksPath=/dev/null", "diff.autoRefreshIndex=false"],
  ...["log.showSignature=false", "log.mailmap=false", "log.follow=false", "log.showRoot=true"],
  ...["diff.relative=false", "diff.suppressBlankEmpty=false", "diff.orderFile=/dev/null"],
  ...["i18n.logOutputEncoding=UTF-8", "safe.directory=*"],
].flatMap((setting) => ["-c", setting]);

const ENVIRONMENT = {
  GIT_NO_LAZY_FETCH: "1",
  GIT_ALLOW_PROTOCOL: "",
  GIT_TERMINAL_PROMPT: "0",
  LC_ALL: "C",
};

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

  const run = (
    args: readonly string[],
    maxOutputBytes = MAX_LISTING_BYTES,
  ): Promise<ProgramResult> =>
    runProgram({
      argv: ["git", "--no-pager", "--no-optional-locks", ...SETTINGS, ...args],
      cwd: scope.root,
      env: { ...env, ...ENVIRONMENT },
      timeoutMs: TIMEOUT_MS,
      signal,
      maxOutputBytes,
      separateStderr: true,
    });

  function outputOf(result: ProgramResult): string {
    if (result.outcome === "exited" && result.code === 0) {
      return result.output;
    }

    const reason = mask.apply(explainFailure(result)).slice(0, 500);

    throw new CapabilityError("unreadable", `the git history could not be read: ${reason}`);
  }

  const located = await run(["rev-parse", "--show-prefix"]);
  const isMissing = located.outcome === "not_started" || /not a git repo/.test(located.stderr);

  if (isMissing && !existsSync(join(scope.root, ".git"))) {
    throw new CapabilityError(
      "not_found",
      "the application is not a git repository. Go on without its history.",
    );
  }

  const prefix = outputOf(located).replace(/\n$/, "");
  const top = resolve(scope.root, prefix.replace(/[^/]+/g, ".."));
  const hidden = spellingsOf(hiddenPaths);

  async function tryRead(args: readonly string[], maxBytes: number): Promise<string | undefined> {
    const result = await run(args, maxBytes);
    const output = outputOf(result);

    return result.truncated ? undefined : output;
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
      const isUnknown =
        result.outcome === "exited" && (result.code === 1 || revision.includes("@"));

      return isUnknown && !result.output ? undefined : outputOf(result).trim();
    },

    findMergeBase: async (from, to) => (await run(["merge-base", from, to])).output.trim() || from,

    inApplication: (gitPath) => pathBelow(scope.root, resolve(top, gitPath)),

    isSecret: (gitPath) =>
      isDeniedPath(gitPath) || hidden.some((path) => mayBeWithin(path, resolve(top, gitPath))),
  };
}

function explainFailure(result: ProgramResult): string {
  if (result.outcome === "not_started") {
    return result.reason;
  }

  return result.outcome === "timed_out"
    ? `git took over ${TIMEOUT_MS / 1000} s`
    : result.stderr.trim();
}
