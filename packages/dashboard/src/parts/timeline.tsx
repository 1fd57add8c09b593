import type { Run, WatchEvent } from "@watch/runtime";
import type { Child } from "hono/jsx";
import { duration, integer, usd } from "../format.js";
import { labelOf, type Tone } from "./labels.js";

const AUTHORS = { probe: "The probe's script", model: "The model's script", owner: "Your script" };

const TRIGGERS: Record<Run["trigger"], string> = {
  manual: "Started by hand",
  schedule: "Started on schedule",
  approval: "Started by an approval",
  import: "Imported",
};

interface Step {
  title: Child;
  tone?: Tone;
  /** Cost, time and the like, beside the title. */
  figures?: string;
  /** Shown under the title. */
  text?: string | null;
  /** Shown on request. */
  folded?: string;
}

function describe(event: WatchEvent): Step {
  switch (event.type) {
    case "run_started":
      return { title: `${TRIGGERS[event.trigger]}${event.late ? ", late" : ""}` };
    case "verified":
      return {
        title: `The verifier ${event.verification.passed ? "passed" : "did not pass"}`,
        tone: event.verification.passed ? "good" : "warn",
        figures: duration(event.verification.duration_ms),
      };
    case "script_started":
      return { title: AUTHORS[event.author], text: event.code.trim() };
    case "call":
      return {
        title: <code>{`${event.name}(${event.args})`}</code>,
        tone: event.ok ? "plain" : "bad",
        figures: `${event.ok ? "" : "failed · "}${duration(event.duration_ms)}`,
        folded: `${event.args}\n→ ${event.result}`,
      };
    case "output":
      return { title: "Printed", text: event.text };
    case "script_finished":
      return event.ok
        ? {
            title: "The script returned",
            figures: duration(event.duration_ms),
            folded: event.result,
          }
        : { title: "The script failed", tone: "bad", text: event.result };
    case "allocation":
      return {
        title: event.allocation.admitted ? "Funded" : "Not funded",
        folded: event.allocation.reason,
      };
    case "model_call":
      return {
        title: `Asked ${event.model}`,
        tone: "info",
        figures: [
          `${integer(event.input_tokens)} in, ${integer(event.output_tokens)} out`,
          usd(event.cost_usd),
        ].join(" · "),
      };
    case "reasoning":
      return { title: "The model reasoned", folded: event.text };
    case "text":
      return { title: "The model wrote", folded: event.text };
    case "notice":
      return { title: event.text, tone: "warn" };
    case "run_finished":
      return {
        title: `Finished: ${labelOf(event).text.toLowerCase()}`,
        tone: labelOf(event).tone,
        figures: usd(event.cost_usd),
      };
    case "delivery":
      return { title: `Message to ${event.channel}: ${event.state}`, text: event.error };
  }
}

function TimelineStep({ step, offsetMs }: { step: Step; offsetMs: number }) {
  const line = (
    <>
      <span class="what">{step.title}</span>
      <span class="number">{step.figures}</span>
    </>
  );

  return (
    <li class={step.tone ?? "plain"}>
      <span class="number offset">{(Math.max(0, offsetMs) / 1000).toFixed(1)}s</span>
      <div class="step">
        {step.folded ? (
          <details>
            <summary class="line">{line}</summary>
            <pre>{step.folded}</pre>
          </details>
        ) : (
          <div class="line">{line}</div>
        )}
        {step.text && <pre>{step.text}</pre>}
      </div>
    </li>
  );
}

export function Timeline({ run, events }: { run: Run; events: WatchEvent[] }) {
  const startedAt = Date.parse(run.started_at);

  if (events.length === 0) {
    return <p class="card body muted">No steps are on record for this run.</p>;
  }

  return (
    <ol class="card body timeline">
      {events.map((event) => (
        <TimelineStep step={describe(event)} offsetMs={Date.parse(event.at) - startedAt} />
      ))}
    </ol>
  );
}
