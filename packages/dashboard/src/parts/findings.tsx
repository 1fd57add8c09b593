import type { Finding } from "@watch/runtime";
import { integer } from "../format.js";
import { href, runPath, useView } from "../view.js";
import { Badge, Section, Time } from "./basics.js";

const MAX_LISTED = 100;

const SNOOZES = {
  "1h": "1 hour",
  "4h": "4 hours",
  "24h": "1 day",
  "7d": "1 week",
  forever: "For good",
};

export function SeverityBadge({ severity }: Pick<Finding, "severity">) {
  return severity === "major" ? (
    <Badge text="Major" tone="bad" />
  ) : (
    <Badge text="Minor" tone="warn" />
  );
}

function Snooze({ finding: { agent, key, host, state } }: { finding: Finding }) {
  return (
    <form method="post" action={href("/findings/snooze", { agent, key, host })}>
      {state === "snoozed" ? (
        <button type="submit" name="duration" value="off">
          Unsnooze
        </button>
      ) : (
        <details class="menu">
          <summary class="button">Snooze</summary>
          <div>
            {Object.entries(SNOOZES).map(([duration, text]) => (
              <button type="submit" name="duration" value={duration}>
                {text}
              </button>
            ))}
          </div>
        </details>
      )}
    </form>
  );
}

function FindingRow({ finding }: { finding: Finding }) {
  const { agent, host, key, title, detail, state, run_id: runId, snoozed_until: until } = finding;

  return (
    <li class={`finding ${state}`} data-key={JSON.stringify([agent, host, key])}>
      {state === "snoozed" ? (
        <Badge text="Snoozed" tone="plain" />
      ) : (
        <SeverityBadge severity={finding.severity} />
      )}
      <div>
        <h3>{runId ? <a href={href(runPath(runId))}>{title}</a> : title}</h3>
        {detail && <p class="detail">{detail}</p>}
        <p class="meta">
          <span>{host === useView().status.host ? agent : `${agent} on ${host}`}</span>
          <span>
            opened <Time at={finding.opened_at} />
          </span>
          {state === "snoozed" && (
            <span>
              {until ? (
                <>
                  wakes <Time at={until} />
                </>
              ) : (
                "for good"
              )}
            </span>
          )}
        </p>
      </div>
      <Snooze finding={finding} />
    </li>
  );
}

export function Findings({ findings }: { findings: Finding[] }) {
  const listed = findings
    .toSorted((left, right) => Number(left.state === "snoozed") - Number(right.state === "snoozed"))
    .slice(0, MAX_LISTED);

  const aside = findings.length > MAX_LISTED && (
    <>
      {MAX_LISTED} of {integer(findings.length)}. <code>watchd findings</code> lists all.
    </>
  );

  return (
    <Section id="findings" title="Findings" aside={aside}>
      <ul class="card rows">
        {listed.map((finding) => (
          <FindingRow finding={finding} />
        ))}
      </ul>
    </Section>
  );
}
