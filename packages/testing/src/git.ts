import { execFileSync } from "node:child_process";
import { type Files, scratchDir, writeFiles } from "./scratch.js";

export interface ScratchRepository {
  dir: string;
  /** Runs git there, untouched by the machine's own git settings, and gives its output. */
  git(...args: string[]): string;
  /** Writes the files, commits every change and gives the commit's hash. */
  commit(message: string, files?: Files): string;
}

/** An empty repository on `main`, removed when the current test ends. */
export function scratchRepository(dir: string = scratchDir()): ScratchRepository {
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: "Test",
    GIT_AUTHOR_EMAIL: "test@example.test",
    GIT_COMMITTER_NAME: "Test",
    GIT_COMMITTER_EMAIL: "test@example.test",
  };

  const git = (...args: string[]): string =>
    execFileSync("git", args, { cwd: dir, env, encoding: "utf8", stdio: "pipe" }).trim();

  git("init", "--initial-branch=main");

  return {
    dir,
    git,
    commit(message, files = {}) {
      writeFiles(dir, files);
      git("add", "--all", "--force");
      git("commit", "--allow-empty", "--message", message);

      return git("rev-parse", "HEAD");
    },
  };
}
