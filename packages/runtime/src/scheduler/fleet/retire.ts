import type { Tables } from "@watch/store";
import { dropCondition, standingConditions } from "../../alerts/conditions.js";
import { closePlan, listPlans } from "../../plans/plan.js";
import { didYouMean, quote } from "../../project/input/suggest.js";
import type { Runtime } from "../../runtime.js";
import { WatchError } from "../../watch-error.js";
import { closeFindings, homes } from "./homes.js";
import { presences, type Roster, readRoster } from "./hosts.js";
import { refusals } from "./jobs.js";
import { silenceKeyOf } from "./sightings.js";
import { FLEET_FINDINGS } from "./watch-hosts.js";

function requireSilent({ hosts, rolesOf }: Roster, host: string): void {
  const names = hosts.map(({ name }) => name);

  if (!names.includes(host)) {
    const hint = didYouMean(host, names) || ' "watchd hosts" lists them.';

    throw new WatchError("usage", `There is no such host: ${quote(host)}.${hint}`);
  }

  if (rolesOf(host).some((role) => role !== "cron")) {
    throw new WatchError("refused", `${host} was heard within the last minute. Stop it first.`);
  }
}

/** Its stand-ins keep its agents. The others go to the next scheduler that looks. */
async function rehomeAgents(tables: Tables, host: string): Promise<void> {
  for (const { value: home, ...place } of await homes.list(tables)) {
    if (home.host === host) {
      await (home.standIn
        ? homes.put(tables, place, { host: home.standIn })
        : homes.delete(tables, place));
    }
  }
}

async function expireItsPlans(tables: Tables, host: string, now: number): Promise<void> {
  for (const state of ["pending", "queued"] as const) {
    for (const plan of await listPlans(tables, { state, host })) {
      await closePlan(tables, { ...plan, expiresAt: now }, "expired", `${host} was retired.`);
    }
  }
}

/** Stops expecting a host. Its history stays, and it joins again if it ever starts. */
export function retireHost(runtime: Runtime, host: string): Promise<void> {
  return runtime.store.transaction(async (tables) => {
    const now = runtime.clock.now();
    const silence = { agent: FLEET_FINDINGS.name, key: silenceKeyOf(host) };

    requireSilent(await readRoster(runtime, tables), host);

    for (const shelf of [presences, refusals]) {
      for (const place of await shelf.list(tables, host)) {
        await shelf.delete(tables, place);
      }
    }

    for (const condition of await standingConditions(tables, host)) {
      await dropCondition(tables, condition);
    }

    await rehomeAgents(tables, host);
    await expireItsPlans(tables, host, now);
    await closeFindings(tables, { host }, now);
    await closeFindings(tables, { ...silence, host: FLEET_FINDINGS.host }, now);
  });
}
