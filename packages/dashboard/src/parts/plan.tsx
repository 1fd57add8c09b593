import { reveal } from "@watch/reporters";
import type { Plan, Run } from "@watch/runtime";
import { href, runPath } from "../view.js";
import { Badge, Time } from "./basics.js";
import type { Label } from "./labels.js";
import { Markdown } from "./markdown.js";
import { Revealed } from "./revealed.js";

type Call = Plan["calls"][number];

const STATE_LABELS: Record<Call["state"], Label> = {
  waiting: { text: "Not run", tone: "plain" },
  started: { text: "Started, with no result", tone: "warn" },
  done: { text: "Ran", tone: "good" },
  failed: { text: "Failed", tone: "bad" },
};

const DIFF_CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

function diffClassOf(line: string, index: number): string | undefined {
  const isFileHeader = index < 2 && /^(?:---|\+\+\+) /.test(line);

  return isFileHeader ? "hunk" : DIFF_CLASSES[line.charAt(0)];
}

function shownOf(preview: string): string {
  return reveal(preview.replace(/\n$/, ""));
}

/** Nothing is cut, folded or scrolled out of sight: all of it is being approved. */
function Preview({ format, preview }: Call) {
  return (
    <pre class={`exact ${format}`}>
      {shownOf(preview)
        .split(/(?<=\n)/)
        .map((line, index) => (
          <span class={format === "diff" ? diffClassOf(line, index) : undefined}>
            <Revealed text={line} />
          </span>
        ))}
    </pre>
  );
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
      <Preview {...call} />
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

function Decision({ run, plan, from }: { run: Run; plan: Plan; from?: "inbox" }) {
  return (
    <form class="footer" method="post" action={href(`${runPath(run.id)}/reject`)}>
      <input type="hidden" name="digest" value={plan.digest} />
      <input type="hidden" name="from" value={from} />
      <p>
        {plan.effect}{" "}
        <span class="muted">
          Expires <Time at={plan.expires_at} />.
        </span>
      </p>
      <div class="buttons">
        <button type="submit">Reject</button>
        <button type="submit" class="primary" formaction={href(`${runPath(run.id)}/approve`)}>
          Approve
        </button>
      </div>
    </form>
  );
}

/** The inside of a card: the plan in full, then the buttons or what was decided. */
export function PlanDetails({ run, plan, from }: { run: Run; plan: Plan; from?: "inbox" }) {
  const { calls, explanation, decided_by: decidedBy, execution_id: executionId } = plan;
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
      {isPending && <Decision run={run} plan={plan} from={from} />}
      {!isPending && decidedBy && (
        <div class="footer">
          <p class="muted">Decided by {decidedBy}.</p>
          {executionId && executionId !== run.id && (
            <a href={href(runPath(executionId))}>See the run that carried it out</a>
          )}
          {run.approves && <a href={href(runPath(run.approves))}>See the run that proposed it</a>}
        </div>
      )}
    </>
  );
}
