import { type Capability, CapabilityError, defineCapability } from "@watch/capabilities";
import { z } from "zod";
import { inlineText } from "../../util/markdown.js";
import { paragraphs } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import { callCapability } from "./call.js";

/** An empty Lua table arrives as a list. */
const textsByKey = z.preprocess(
  (value) => (Array.isArray(value) && value.length === 0 ? {} : value),
  z.record(z.string(), z.string()),
);

const args = z.object({
  report: z.string().default(""),
  findings: z.array(z.record(z.string(), z.unknown())).default([]),
  causes: textsByKey.default({}),
  resolved: textsByKey.default({}),
  all_clear: z.boolean().default(false),
  memory: z.string().optional(),
  needs_approval: z.boolean().default(false),
});

/** The calls of the older functions that say the same. */
function notesOf(given: z.output<typeof args>, { agent }: ActiveRun): [string, object][] {
  const { findings, resolved, all_clear, memory } = given;

  return [
    ...findings.map((finding): [string, object] => ["finding", finding]),
    ...Object.entries(resolved).map(([key, reason]): [string, object] => [
      "resolve",
      { key, reason },
    ]),
    ...(all_clear ? [["all_clear", { note: "" }] as [string, object]] : []),
    ...(memory && agent.memory ? [["remember", { text: memory }] as [string, object]] : []),
  ];
}

function describeCauses({ results }: ActiveRun, causes: Record<string, string>): string[] {
  const entries = Object.entries(causes);
  const known = [...results.sightings.values(), ...(results.previous?.findings ?? [])];

  return entries.map(([key, cause]) => {
    const finding = known.find((candidate) => candidate.key === key);

    if (!finding) {
      throw new CapabilityError("not_found", `causes: there is no finding with the key ${key}`);
    }

    return `Likely cause${entries.length > 1 ? ` of “${inlineText(finding.title)}”` : ""}: ${cause}`;
  });
}

/** Ends the model's work in one call, by way of the run's own `functions` and their rules. */
export function createFinish(run: ActiveRun, functions: readonly Capability[]): Capability {
  return defineCapability({
    name: "finish",
    description: "Records your conclusions and ends the run. Call it last.",
    args,
    effect: "note",

    async handler(given, { signal }) {
      for (const [name, values] of notesOf(given, run)) {
        const capability = functions.find((candidate) => candidate.name === name);
        const outcome =
          capability && (await callCapability(run, capability, { values: [values] }, signal));

        if (outcome && !outcome.ok) {
          throw new CapabilityError(
            "failed",
            `${name}: ${String(outcome.value).replace(/^Error: /, "")}`,
          );
        }
      }

      const answer = paragraphs(...describeCauses(run, given.causes), given.report.trim());

      if (answer === "" && (given.needs_approval || !run.results.modelConcluded)) {
        throw new CapabilityError("bad_argument", "report is empty. Say what you found.");
      }

      run.results.finish = { answer, needsApproval: given.needs_approval };

      return "Finished.";
    },
  });
}
