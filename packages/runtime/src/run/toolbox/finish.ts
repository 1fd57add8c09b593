import { type Capability, CapabilityError, defineCapability } from "@watch/capabilities";
import { z } from "zod";
import { inlineText } from "../../util/markdown.js";
import { paragraphs } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import type { NamedCause } from "../results.js";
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

function causesOf({ results, project }: ActiveRun, given: Record<string, string>): NamedCause[] {
  const known = [...results.sightings.values(), ...results.findings, ...results.askedFindings];

  return Object.entries(given).map(([key, text]) => {
    const finding = known.find((candidate) => candidate.key === key);

    if (!finding) {
      throw new CapabilityError("not_found", `causes: there is no finding with the key ${key}`);
    }

    return { key, title: finding.title, text: project.mask.apply(text) };
  });
}

export function describeCauses(causes: readonly NamedCause[]): string {
  return paragraphs(
    ...causes.map(
      ({ title, text }) =>
        `Likely cause${causes.length > 1 ? ` of “${inlineText(title)}”` : ""}: ${text}`,
    ),
  );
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

      const causes = causesOf(run, given.causes);
      const report = run.project.mask.apply(given.report.trim());
      const answer = paragraphs(describeCauses(causes), report);

      if (answer === "" && (given.needs_approval || !run.results.modelConcluded)) {
        throw new CapabilityError("bad_argument", "report is empty. Say what you found.");
      }

      run.results.finish = { answer, report, causes, needsApproval: given.needs_approval };

      return "Finished.";
    },
  });
}
