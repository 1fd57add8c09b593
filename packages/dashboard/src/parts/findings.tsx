import type { Finding } from "@watch/runtime";
import { integer, plural } from "../format.js";
import { href, runPath, useView } from "../view.js";
import { Badge, Moment, Section, Time } from "./basics.js";
import { FINDING_LABELS } from "./labels.js";
import { Snooze } from "./snooze.js";

const MAX_LISTED = 100;

function Times({ finding }: { finding: Finding }) {
  const { count, state, resolved_at: resolvedAt, snoozed_until: until } = finding;

  return (
    <>
      {count !== null && <strong>{plural(count, "time")}</strong>}
      <span>
        first <Moment at={finding.first_seen_at} />
      </span>
      <span>
        last <Moment at={finding.last_seen_at} />
      </span>
      {resolvedAt && (
        <span>
          resolved <Moment at={resolvedAt} />
        </span>
      )}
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
    </>
  );
}

function FindingRow({ finding, incident }: { finding: Finding; incident?: string }) {
  const { agent, host, key, title, detail, state, run_id: runId } = finding;

  return (
    <li class={`finding ${state}`} data-key={JSON.stringify([agent, host, key])}>
      <Badge {...FINDING_LABELS[state === "open" ? finding.severity : state]} />
      <div>
        <h3>{runId ? <a href={href(runPath(runId))}>{title}</a> : title}</h3>
        {detail && <p class="detail">{detail}</p>}
        <p class="meta">
          <Times finding={finding} />
          <span>{host === useView().status.host ? agent : `${agent} on ${host}`}</span>
        </p>
      </div>
      {state !== "resolved" && (
        <Snooze
          action={href("/findings/snooze", { agent, key, host, incident })}
          isSnoozed={state === "snoozed"}
        />
      )}
    </li>
  );
}

/** `incident` is the one whose page this is, to which a snooze returns. */
export function Findings(props: { title: string; findings: Finding[]; incident?: string }) {
  const { title, findings, incident } = props;

  const listed = findings
    .toSorted((left, right) => Number(left.state === "snoozed") - Number(right.state === "snoozed"))
    .slice(0, MAX_LISTED);

  const aside = findings.length > MAX_LISTED && (
    <>
      {MAX_LISTED} of {integer(findings.length)}. <code>watchd findings</code> lists all.
    </>
  );

  return (
    <Section id="findings" title={title} aside={aside}>
      <ul class="card rows">
        {listed.map((finding) => (
          <FindingRow finding={finding} incident={incident} />
        ))}
      </ul>
    </Section>
  );
}
