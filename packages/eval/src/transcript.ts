import type { WatchEvent } from "@watch/runtime";
import type { Truth } from "./scenarios/scenario.js";
import type { Trial } from "./trial.js";

function block(heading: string, text: string): string {
  return `${heading}\n${text.replace(/^/gm, "    ")}`;
}

function describeEvent(event: WatchEvent): string | undefined {
  switch (event.type) {
    case "script_started":
      return block(`Script of the ${event.author}:`, event.code);
    case "call":
      return event.ok ? undefined : block(`${event.name}(${event.args}) failed:`, event.result);
    case "script_finished":
      return block(event.ok ? "It returned:" : "It failed:", event.result);
    case "model_call":
      return `--- ${event.input_tokens} tokens in, ${event.output_tokens} out, ${event.duration_ms} ms`;
    case "reasoning":
    case "text":
    case "notice":
      return block(`Model's ${event.type}:`, event.text);
    default:
      return undefined;
  }
}

export function transcriptOf({ run, events }: Trial, truth: Truth | undefined): string {
  const parts = [
    `Truth: ${truth?.summary ?? "nothing is wrong"}`,
    ...events.flatMap((event) => describeEvent(event) ?? []),
    `--- ${run.status}, verdict ${run.verdict}. ${run.error ?? ""}`,
    ...run.findings.map(({ severity, title, detail }) =>
      block(`Finding (${severity}): ${title}`, detail),
    ),
    block("Report:", run.result),
  ];

  return `${parts.join("\n\n")}\n`;
}
