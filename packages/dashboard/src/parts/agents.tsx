import type { Status } from "@watch/runtime";
import { localTime, usd } from "../format.js";
import { href, runPath, useView } from "../view.js";
import { Badge, Empty, RunBadge, Section, Time } from "./basics.js";
import { labelOf } from "./labels.js";

export const STRIP_RUNS = 36;

const DUE_SOON_MS = 60_000;

type Agent = Status["agents"][number];

/** Oldest on the left. The keyboard skips it: the agent's name leads to the same runs. */
function Strip({ runs }: { runs: Agent["recent_runs"] }) {
  const { timezone } = useView().status;

  return (
    <div class="strip">
      {Array.from({ length: STRIP_RUNS - runs.length }, () => (
        <span />
      ))}
      {runs.toReversed().map((run) => {
        const { text, tone } = labelOf(run);
        const title = `${text} · ${localTime(run.started_at, timezone)} · ${usd(run.cost_usd)}`;

        return (
          <a class={tone} href={href(runPath(run.id))} title={title} tabindex={-1}>
            <span class="for-readers">{title}</span>
          </a>
        );
      })}
    </div>
  );
}

function NextRun({ agent: { paused, next_due_at: dueAt } }: { agent: Agent }) {
  if (paused || !dueAt) {
    return null;
  }

  return (
    <span>
      {Date.parse(dueAt) - Date.parse(useView().status.now) < DUE_SOON_MS ? (
        "due now"
      ) : (
        <>
          next <Time at={dueAt} />
        </>
      )}
    </span>
  );
}

function AgentRow({ agent }: { agent: Agent }) {
  const [latest] = agent.recent_runs;

  return (
    <li class="agent" data-key={agent.name}>
      <div>
        <h3>
          <a href={href("/runs", { agent: agent.name })}>{agent.name}</a>
          {agent.paused && <Badge text="Paused" tone="warn" />}
        </h3>
        <p class="meta">
          <span>{agent.schedule ?? "manual"}</span>
          <NextRun agent={agent} />
          <span>{agent.model ? `${usd(agent.spent_today_usd)} today` : "probe only"}</span>
        </p>
      </div>
      <Strip runs={agent.recent_runs} />
      <div class="latest">
        {latest ? <RunBadge run={latest} /> : <Badge text="Never run" tone="plain" />}
        {latest && <Time at={latest.started_at} />}
      </div>
      {agent.held && <p class="held">Held: {agent.held}</p>}
    </li>
  );
}

export function Agents({ agents }: { agents: Agent[] }) {
  const legend = (
    <ul class="legend">
      <li class="calm">Quiet</li>
      <li class="good">Clear</li>
      <li class="info">Open</li>
      <li class="warn">Minor</li>
      <li class="bad">Trouble</li>
    </ul>
  );

  return (
    <Section id="agents" title="Agents" aside={agents.length > 0 && legend}>
      {agents.length === 0 ? (
        <Empty icon="overview" title="No agents yet">
          <code>watchd init</code> sets up this folder, and <code>watchd add NAME</code> writes an
          agent.
        </Empty>
      ) : (
        <ul class="card rows">
          {agents.map((agent) => (
            <AgentRow agent={agent} />
          ))}
        </ul>
      )}
    </Section>
  );
}
