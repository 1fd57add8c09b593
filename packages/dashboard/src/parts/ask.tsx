import type { Run } from "@watch/runtime";
import { usd } from "../format.js";
import { href, incidentPath, runPath } from "../view.js";
import { Message, Section } from "./basics.js";
import { Markdown } from "./markdown.js";

/** Within the limit of a request's body, in any script. */
const MAX_QUESTION_CHARS = 3000;

/** A plan is approved on its own page, which does not refresh under the reader's finger. */
function Answer({ run }: { run: Run }) {
  const address = href(runPath(run.id));

  return (
    <div id="answer" class="body stack" aria-live="polite">
      {run.status === "running" && <p class="lamp info">Looking into it…</p>}
      {run.error && (
        <p class="notice bad">
          <Message text={run.error} />
        </p>
      )}
      {run.result && <Markdown text={run.result} />}
      <p class="meta">
        <a href={address}>{run.status === "pending" ? "Review the plan" : "See its steps"}</a>
        <span>{usd(run.cost_usd)}</span>
      </p>
    </div>
  );
}

export function Ask({ incidentId, answer }: { incidentId: string; answer?: Run }) {
  return (
    <Section id="ask" title="Ask about it">
      <div class="card">
        {answer && <Answer run={answer} />}
        <form class="body stack" method="post" action={href(`${incidentPath(incidentId)}/ask`)}>
          <textarea
            name="question"
            aria-label="Question"
            placeholder="Is it safe to roll back?"
            rows={2}
            maxlength={MAX_QUESTION_CHARS}
            required
          />
          <div class="submit">
            <p class="muted small">The model answers. Any change waits for your approval.</p>
            <button type="submit">Ask</button>
          </div>
        </form>
      </div>
    </Section>
  );
}
