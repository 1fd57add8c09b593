import type { Run } from "@watch/runtime";
import type { Child } from "hono/jsx";
import { duration, integer, localTime, usd } from "../format.js";
import { useView } from "../view.js";
import { Badge, Section } from "./basics.js";

type Verification = NonNullable<Run["verification_before"]>;

/** Leaves out the facts that have no value. */
function Facts({ facts }: { facts: Record<string, Child> }) {
  return (
    <dl class="facts">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Details({ run }: { run: Run }) {
  const tokens = `${integer(run.input_tokens)} in, ${integer(run.output_tokens)} out`;

  const facts = {
    Started: localTime(run.started_at, useView().status.timezone),
    Took: run.status !== "running" && duration(run.duration_ms),
    Cost: usd(run.cost_usd),
    Model: run.model,
    Tokens: run.input_tokens > 0 && tokens,
    Goal: run.goal,
    Host: run.host,
    "Looked at": run.looked_at.join("\n"),
  };

  return (
    <Section id="details" title="Details">
      <div class="card body">
        <Facts facts={facts} />
      </div>
    </Section>
  );
}

export function Admission({ allocation }: { allocation: NonNullable<Run["allocation"]> }) {
  const { admitted, reason, score, inputs } = allocation;
  const money = (amount: number | null) => amount !== null && usd(amount);

  const facts = {
    Score: score?.toFixed(2),
    Reserved: admitted && usd(allocation.reserved_usd),
    Expected: money(allocation.estimated_cost_usd),
    "Left that day": money(allocation.remaining_usd_before),
    Weight: inputs && String(inputs.weight),
    Record:
      inputs && `${inputs.useful} useful, ${inputs.neutral} neutral, ${inputs.harmful} harmful`,
  };

  return (
    <Section id="admission" title={admitted ? "Why it was admitted" : "Why it was held"}>
      <div class="card body stack">
        <p class="sentence">{reason}</p>
        <Facts facts={facts} />
      </div>
    </Section>
  );
}

function Check({ when, verification }: { when: string; verification: Verification }) {
  const { passed, command, output, error, exit_code: exitCode } = verification;
  const failure = exitCode === null ? "No answer" : `Exit ${exitCode}`;

  return (
    <div class="card body stack">
      <h3>
        {when} <Badge text={passed ? "Passed" : failure} tone={passed ? "good" : "bad"} />
      </h3>
      <pre>{[`$ ${command}`, output, error].filter(Boolean).join("\n")}</pre>
    </div>
  );
}

export function Evidence({ run }: { run: Run }) {
  const { verification_before: before, verification_after: after } = run;

  if (!before && !after) {
    return null;
  }

  return (
    <Section id="evidence" title="Evidence">
      <div class="pair">
        {before && <Check when="Before" verification={before} />}
        {after && <Check when="After" verification={after} />}
      </div>
    </Section>
  );
}
