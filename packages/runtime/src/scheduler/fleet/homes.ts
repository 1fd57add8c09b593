import type { FindingRecord, Tables } from "@watch/store";
import { announce } from "../../alerts/notices.js";
import { UNRESOLVED } from "../../findings/finding.js";
import type { Runtime } from "../../runtime.js";
import { defineShelf, shared } from "../../state/shelf.js";
import { isFleet, type Roster, readRoster } from "./hosts.js";

// An agent with no `host` stays with the host that first scheduled it, where its cursors and
// findings are. Another scheduler stands in only while that host is silent.

export interface Home {
  host: string;
  standIn?: string;
}

interface Move {
  agent: string;
  from: Home | undefined;
  to: Home;
}

export const homes = defineShelf<Home>("home");

export async function readHomes(runtime: Runtime, tables: Tables): Promise<Map<string, Home>> {
  const entries = isFleet(runtime) ? await homes.list(tables) : [];

  return new Map(entries.map(({ name, value }) => [name, value]));
}

function nextHome(home: Home | undefined, roster: Roster, thisHost: string): Home {
  const isLive = (host: string | undefined): boolean => roster.rolesOf(host ?? "").length > 0;

  if (!home || isLive(home.host)) {
    return { host: home?.host ?? thisHost };
  }

  return roster.canJudge && !isLive(home.standIn) ? { host: home.host, standIn: thisHost } : home;
}

async function findMoves(runtime: Runtime, tables: Tables): Promise<Move[]> {
  const unpinned = runtime.project().agents.filter(({ host, schedule }) => schedule && !host);

  if (!isFleet(runtime) || unpinned.length === 0) {
    return [];
  }

  const known = await readHomes(runtime, tables);
  const roster = await readRoster(runtime, tables);

  return unpinned.flatMap(({ name }) => {
    const from = known.get(name);
    const to = nextHome(from, roster, runtime.host);

    return from && from.standIn === to.standIn ? [] : { agent: name, from, to };
  });
}

/** For findings that no run will look at again. */
export async function closeFindings(
  tables: Tables,
  filter: Partial<Pick<FindingRecord, "agent" | "host" | "key">>,
  now: number,
): Promise<void> {
  for (const finding of await tables.findings.list({ ...filter, states: UNRESOLVED })) {
    await tables.findings.put({ ...finding, state: "resolved", changedAt: now });
  }
}

/** Gives new agents a home, stands in for hosts that have gone, and hands back to those that return. */
export async function settleHomes(runtime: Runtime): Promise<void> {
  if ((await findMoves(runtime, runtime.store)).length === 0) {
    return;
  }

  await announce(runtime, async (notices) => {
    const { tables } = notices;

    for (const { agent, from, to } of await findMoves(runtime, tables)) {
      await homes.put(tables, shared(agent), to);

      if (from?.standIn) {
        await closeFindings(tables, { agent, host: from.standIn }, runtime.clock.now());
      }

      if (to.standIn) {
        notices.warn(`While ${to.host} is silent, ${agent} runs on ${to.standIn}.`);
      }
    }
  });
}
