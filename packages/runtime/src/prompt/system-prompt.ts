import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Capability } from "@watch/capabilities";
import { dayOf } from "../calendar.js";
import { readTextIfPresent } from "../files.js";
import { MAX_MEMORY_BYTES } from "../memory/memory.js";
import { assetPath } from "../project/assets.js";
import type { Project } from "../project/project.js";
import type { ActiveRun } from "../run/active-run.js";
import { paragraphs, shorten } from "../text.js";
import { WatchError } from "../watch-error.js";
import { describeApi } from "./api.js";
import { untrusted } from "./untrusted.js";

/** Relative to the project folder, and to the bundled assets. */
export const SYSTEM_PROMPT_FILE = "prompts/system.md";

/** Leaves room for what the owner adds to a full memory. */
const MAX_INJECTED_MEMORY_CHARS = 2 * MAX_MEMORY_BYTES;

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

function describeMemory({ agent, project }: ActiveRun, memory: string): string {
  if (!agent.memory) {
    return "";
  }

  const text = shorten(project.mask.apply(memory), MAX_INJECTED_MEMORY_CHARS);

  return text.trim() ? `Your memory:\n${untrusted("memory", text)}` : "Your memory is empty.";
}

export function buildSystemPrompt(
  run: ActiveRun,
  capabilities: readonly Capability[],
  memory: string,
): string {
  const { runtime, project } = run;
  const template = loadSystemTemplate(project);
  const channels = runtime.reporters().map(({ name }) => name);

  const values: Record<string, string> = {
    api: describeApi(capabilities),
    date: dayOf(runtime.clock.now(), project.settings.timezone),
    memory: describeMemory(run, memory),
    report_channel: channels.join(", ") || "the terminal and a report file",
  };

  // One pass, so that a placeholder inside a value stays as it is.
  const filled = template.replace(
    /\{(api|date|memory|report_channel)\}/g,
    (_placeholder, name: string) => values[name] ?? "",
  );

  // A prompt written for Watchman has no place for the API, and the model cannot do without.
  return paragraphs(filled.trim(), !template.includes("{api}") && `Lua API:\n${values.api}`);
}
