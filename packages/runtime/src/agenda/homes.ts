import type { FindingRecord, Tables } from "@watch/store";
import { z } from "zod";
import type { MessageContext } from "../messages/context.js";
import { announce } from "../records/alerts/notices.js";
import { fromRecord, saveChanges, UNRESOLVED } from "../records/findings/finding.js";
import { resolved } from "../records/findings/resolve.js";
import { reviewIncidents } from "../records/incidents/review.js";
import type { StoreContext } from "../state/context.js";
import { defineState, sharedKey } from "../state/state-table.js";
import { isFleet, type Roster, readRoster } from "./hosts.js";

// An agent with no `host` stays with the host that first scheduled it, where its cursors and
// findings are. Another scheduler stands in only while that host is silent.

const homeSchema = z.object({
  host: z.string(),
  standIn: z.string().optional(),
});

export type Home = z.infer<typeof homeSchema>;

interface Move {
  agent: string;
  from: Home | undefined;
  to: Home;
}

export const homes = defineState("home", homeSchema);

export async function readHomes(context: StoreContext, tables: Tables): Promise<Map<string, Home>> {
  const entries = isFleet(context) ? await homes.list(tables) : [];

  return new Map(entries.map(({ name, value }) => [name, value]));
}

function nextHome(home: Home | undefined, roster: Roster, thisHost: string): Home {
  const isLive = (host: string | undefined): boolean => roster.rolesOf(host ?? "").length > 0;

  if (!home || isLive(home.host)) {
    return { host: home?.host ?? thisHost };
  }

  return roster.canJudge && !isLive(home.standIn) ? { host: home.host, standIn: thisHost } : home;
}

async function findMoves(context: StoreContext, tables: Tables): Promise<Move[]> {
  const unpinned = context.project().agents.filter(({ host, schedule }) => schedule && !host);

  if (!isFleet(context) || unpinned.length === 0) {
    return [];
  }

  const known = await readHomes(context, tables);
  const roster = await readRoster(context, tables);

  return unpinned.flatMap(({ name }) => {
    const from = known.get(name);
    const to = nextHome(from, roster, context.host);

    return from && from.standIn === to.standIn ? [] : { agent: name, from, to };
  });
}

/** For findings that no run will look at again. */
export async function closeFindings(
  tables: Tables,
  filter: Partial<Pick<FindingRecord, "agent" | "host" | "key">>,
  now: number,
): Promise<void> {
  const findings = (await tables.findings.list({ ...filter, states: UNRESOLVED })).map(fromRecord);

  await saveChanges(
    tables,
    findings.map((finding) => ({ kind: "retired", finding: resolved(finding, now) })),
    now,
  );
  await reviewIncidents(tables, now);
}

/** Gives new agents a home, stands in for hosts that have gone, and hands back to those that return. */
export async function settleHomes(context: MessageContext): Promise<void> {
  if ((await findMoves(context, context.store)).length === 0) {
    return;
  }

  await announce(context, async (notices) => {
    const { tables } = notices;

    for (const { agent, from, to } of await findMoves(context, tables)) {
      await homes.put(tables, sharedKey(agent), to);

      if (from?.standIn) {
        await closeFindings(tables, { agent, host: from.standIn }, context.clock.now());
      }

      if (to.standIn) {
        notices.warn(`While ${to.host} is silent, ${agent} runs on ${to.standIn}.`);
      }
    }
  });
}
