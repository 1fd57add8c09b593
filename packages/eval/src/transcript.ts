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
    case "run_finished":
      return event.status === "quiet"
        ? undefined
        : `--- ${event.at}: ${event.status}, verdict ${event.verdict}. ${event.error ?? ""}`;
    case "reasoning":
    case "text":
    case "notice":
      return block(`Model's ${event.type}:`, event.text);
    default:
      return undefined;
  }
}

export function transcriptOf({ events, messages }: Trial, truth: Truth | undefined): string {
  const parts = [
    `Truth: ${truth?.summary ?? "nothing is wrong"}`,
    ...events.flatMap((event) => describeEvent(event) ?? []),
    ...messages.map(({ at, title, markdown }) =>
      block(`Message at ${new Date(at).toISOString()}: ${title}`, markdown),
    ),
  ];

  return `${parts.join("\n\n")}\n`;
}
