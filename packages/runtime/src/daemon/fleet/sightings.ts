import type { Tables } from "@watch/store";
import {
  type Host,
  isFleet,
  pinsOf,
  type Roster,
  readRoster,
  schedules,
} from "../../agenda/hosts.js";
import type { Sighting } from "../../records/findings/finding.js";
import type { StoreContext } from "../../state/context.js";
import { groupBy } from "../../util/lists.js";
import { isoTime } from "../../util/text.js";
import { REFUSAL_TERM_MS, refusals } from "./jobs.js";

/** Each has its own remedy, so none joins an incident of the application. */
const OF_THE_FLEET = { source: "probe", facts: { cause: "separate", kind: "state" } } as const;

function major(key: string, title: string, detail: string): Sighting {
  return { key, title, detail, severity: "major", ...OF_THE_FLEET };
}

export function silenceKeyOf(host: string): string {
  return `silent:${host}`;
}

function silence({ name, lastSeenAt }: Host): Sighting {
  return major(
    silenceKeyOf(name),
    `The host ${name} is silent`,
    `It was last heard at ${isoTime(lastSeenAt)}. ` +
      `If it is gone for good, run \`watchd hosts retire ${name}\`.`,
  );
}

function unknownHosts({ hosts }: Roster): Sighting[] {
  const known = new Set(hosts.map(({ name }) => name));
  const pins = hosts.flatMap((host) => host.pins).filter(({ host }) => !known.has(host));

  return [...groupBy(pins, ({ host }) => host)].map(([host, waiting]) =>
    major(
      `unknown_host:${host}`,
      `There is no host ${host} to run ${[...new Set(waiting.map(({ agent }) => agent))].join(", ")}`,
      `Start \`watchd worker --host ${host}\` there, or correct \`host\` in the agent's file.`,
    ),
  );
}

function missingScheduler({ hosts }: Roster): Sighting[] {
  return hosts.some(({ roles }) => schedules(roles))
    ? []
    : [major("no_scheduler", "No host schedules, so nothing runs", "Start `watchd up` on one.")];
}

async function refusedJobs(context: StoreContext, tables: Tables): Promise<Sighting[]> {
  return (await refusals.list(tables))
    .filter(({ value }) => context.clock.now() - value.at <= REFUSAL_TERM_MS)
    .map(({ host, name, value }) =>
      major(
        `refused:${host}:${name}`,
        `${host} refuses to run ${name}: ${value.reason}`,
        "A host runs only what its own files define. Deploy the agent there, or change its `host`.",
      ),
    );
}

function pinsWithoutFleet(context: StoreContext): Sighting[] {
  return pinsOf(context).map(({ agent, host }) => ({
    key: `elsewhere:${agent}`,
    title: `${agent} does not run: it is pinned to ${host}, which is not this host`,
    detail: "Hosts share work only when `store` names a Postgres database.",
    severity: "minor",
    ...OF_THE_FLEET,
  }));
}

/** What is wrong with the fleet. It rests on the store alone, so that all hosts see the same. */
export async function sightTroubles(
  context: StoreContext,
  tables: Tables,
  openKeys: ReadonlySet<string>,
): Promise<Sighting[]> {
  if (!isFleet(context)) {
    return pinsWithoutFleet(context);
  }

  const roster = await readRoster(context, tables);

  const absences = [
    ...roster.hosts.filter(({ roles }) => roles.length === 0).map(silence),
    ...unknownHosts(roster),
    ...missingScheduler(roster),
  ];

  return [
    ...absences.filter(({ key }) => roster.canJudge || openKeys.has(key)),
    ...(await refusedJobs(context, tables)),
  ];
}
