import { reveal } from "@watch/reporters";
import type { Plan, Run } from "@watch/runtime";
import { href, runPath } from "../view.js";
import { Badge, Message, RunBadge, Time } from "./basics.js";
import { Exact } from "./exact.js";
import type { Label } from "./labels.js";
import { Markdown } from "./markdown.js";
import { Revealed } from "./revealed.js";

type Call = Plan["calls"][number];

/** A run, with how its plan stands if it has one. */
export interface Proposal {
  run: Run;
  /** Why the host would refuse an approval now. */
  refusal: string | null;
  /** The later run that carried the plan out. */
  execution?: Run;
}

interface PlanProps {
  proposal: Proposal;
  plan: Plan;
  from?: "inbox";
}

const STATE_LABELS: Record<Call["state"], Label> = {
  waiting: { text: "Not run", tone: "plain" },
  started: { text: "Started, with no result", tone: "warn" },
  done: { text: "Ran", tone: "good" },
  failed: { text: "Failed", tone: "bad" },
};

function shownOf(preview: string): string {
  return reveal(preview.replace(/\n$/, ""));
}

function PlannedCall({ call, isPending }: { call: Call; isPending: boolean }) {
  return (
    <li class="call">
      <header>
        <code>
          <Revealed text={reveal(call.name)} />
        </code>
        {!isPending && <Badge {...STATE_LABELS[call.state]} />}
      </header>
      <Exact format={call.format} revealed={shownOf(call.preview)} />
      {call.format === "diff" && (
        <details>
          <summary>Exact arguments</summary>
          <pre class="exact">
            <Revealed text={reveal(JSON.stringify(call.args, null, 2))} />
          </pre>
        </details>
      )}
      {call.result && <pre class="result">{call.result}</pre>}
    </li>
  );
}

function Decision({ proposal: { run, refusal }, plan, from }: PlanProps) {
  return (
    <form class="footer" method="post" action={href(`${runPath(run.id)}/reject`)}>
      <input type="hidden" name="digest" value={plan.digest} />
      <input type="hidden" name="from" value={from} />
      {refusal ? (
        <p>
          <Badge text="Cannot run" tone="warn" /> <Message text={refusal} />
        </p>
      ) : (
        <p>
          {plan.effect}{" "}
          <span class="muted">
            Expires <Time at={plan.expires_at} />.
          </span>
        </p>
      )}
      <div class="buttons">
        <button type="submit">Reject</button>
        {!refusal && (
          <button type="submit" class="primary" formaction={href(`${runPath(run.id)}/approve`)}>
            Approve
          </button>
        )}
      </div>
    </form>
  );
}

/** The inside of a card: the plan in full, then the buttons or what was decided. */
export function PlanDetails(props: PlanProps) {
  const { run, execution } = props.proposal;
  const { calls, explanation, decided_by: decidedBy } = props.plan;
  const isPending = run.status === "pending";

  return (
    <>
      <div class="body stack">
        {calls.length > 0 ? (
          <Markdown text={explanation} reveals />
        ) : (
          <pre class="words">
            <Revealed text={reveal(explanation, { prose: true })} />
          </pre>
        )}
        {calls.some(({ preview }) => shownOf(preview).includes("⟨U+")) && (
          <p class="notice warn">
            This plan holds characters that are invisible or easy to mistake. Each is shown as its
            code point.
          </p>
        )}
        {calls.length > 0 && (
          <ol class="calls">
            {calls.map((call) => (
              <PlannedCall call={call} isPending={isPending} />
            ))}
          </ol>
        )}
      </div>
      {isPending && <Decision {...props} />}
      {!isPending && (decidedBy || execution) && (
        <div class="footer">
          <p class="muted">{decidedBy && `Decided by ${decidedBy}.`}</p>
          {execution && (
            <a href={href(runPath(execution.id))}>
              See the run that carried it out <RunBadge run={execution} />
            </a>
          )}
          {run.approves && <a href={href(runPath(run.approves))}>See the run that proposed it</a>}
        </div>
      )}
    </>
  );
}
