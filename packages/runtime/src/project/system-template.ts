import { readFileSync } from "node:fs";
import { join } from "node:path";
import { WatchError } from "../contracts/watch-error.js";
import { readTextIfPresent } from "../util/files.js";
import { assetPath } from "./assets.js";
import type { Project } from "./project.js";

/** Relative to the project folder, and to the bundled assets. */
export const SYSTEM_PROMPT_FILE = "prompts/system.md";

export function bundledSystemPrompt(): string {
  return readFileSync(assetPath(SYSTEM_PROMPT_FILE), "utf8");
}

/** `prompt_path`, then the project's own file, then the bundled one. */
export function loadSystemTemplate({ dir, settings: { promptPath } }: Project): string {
  const template = readTextIfPresent(promptPath ?? join(dir, SYSTEM_PROMPT_FILE));

  if (promptPath && template === undefined) {
    throw new WatchError("settings", `prompt_path: there is no file at ${promptPath}.`);
  }

  return template ?? bundledSystemPrompt();
}
