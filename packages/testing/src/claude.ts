import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { scratchDir } from "./scratch.js";

const prefix = process.env.WATCH_TEST_CLAUDE_DIR;

/** Never looked for on PATH, where it would be somebody's own, logged in. */
const command = prefix && join(prefix, "node_modules", ".bin", "claude");

export const hasClaude: boolean = command !== undefined && existsSync(command);

/** Whether to skip a suite that needs the real CLI. Says so if it must. */
export function skipsWithoutClaude(suite: string): boolean {
  if (!hasClaude) {
    process.stderr.write(
      `Skipped ${suite}: run \`npm install --prefix DIR @anthropic-ai/claude-code\` ` +
        "and set WATCH_TEST_CLAUDE_DIR=DIR.\n",
    );
  }

  return !hasClaude;
}

/** A whole environment for the real CLI: a scratch HOME, and no traffic but to `anthropicUrl`. */
export function claudeEnvironment(anthropicUrl: string): Record<string, string> {
  if (!command || !hasClaude) {
    throw new Error("WATCH_TEST_CLAUDE_DIR does not hold Claude Code.");
  }

  return {
    PATH: [dirname(command), dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter),
    HOME: scratchDir(),
    ANTHROPIC_BASE_URL: anthropicUrl,
    ANTHROPIC_API_KEY: "key-of-the-fake-anthropic",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_MAX_RETRIES: "0",
  };
}
