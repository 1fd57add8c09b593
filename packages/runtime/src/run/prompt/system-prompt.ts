import type { Capability } from "@watch/capabilities";
import type { MessageContext } from "../../messages/context.js";
import { loadSystemTemplate } from "../../project/system-template.js";
import { MAX_MEMORY_BYTES } from "../../records/memory/memory.js";
import { dayOf } from "../../util/calendar.js";
import { paragraphs, shorten } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import { describeApi } from "./api.js";
import { untrusted } from "./untrusted.js";

/** Leaves room for what the owner adds to a full memory. */
const MAX_INJECTED_MEMORY_CHARS = 2 * MAX_MEMORY_BYTES;

function describeMemory({ agent, project }: ActiveRun, memory: string): string {
  if (!agent.memory) {
    return "";
  }

  const text = shorten(project.mask.apply(memory), MAX_INJECTED_MEMORY_CHARS);

  return text.trim() ? `Your memory:\n${untrusted("memory", text)}` : "Your memory is empty.";
}

export function buildSystemPrompt(
  context: MessageContext,
  run: ActiveRun,
  capabilities: readonly Capability[],
  memory: string,
): string {
  const { project } = run;
  const template = loadSystemTemplate(project);
  const channels = context.reporters().map(({ name }) => name);

  const values: Record<string, string> = {
    api: describeApi(capabilities),
    date: dayOf(context.clock.now(), project.settings.timezone),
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
