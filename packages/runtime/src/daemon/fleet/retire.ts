import type { Tables } from "@watch/store";
import { closeFindings, homes } from "../../agenda/homes.js";
import { presences, type Roster, readRoster } from "../../agenda/hosts.js";
import { WatchError } from "../../contracts/watch-error.js";
import { didYouMean, quote } from "../../project/input/suggest.js";
import { dropCondition, standingConditions } from "../../records/alerts/conditions.js";
import { closePlan, listPlans } from "../../records/plans/plan.js";
import type { StoreContext } from "../../state/context.js";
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
  for (const { value: home, ...stateKey } of await homes.list(tables)) {
    if (home.host === host) {
      await (home.standIn
        ? homes.put(tables, stateKey, { host: home.standIn })
        : homes.delete(tables, stateKey));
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
export function retireHost(context: StoreContext, host: string): Promise<void> {
  return context.store.transaction(async (tables) => {
    const now = context.clock.now();
    const silence = { agent: FLEET_FINDINGS.name, key: silenceKeyOf(host) };

    requireSilent(await readRoster(context, tables), host);

    for (const table of [presences, refusals]) {
      for (const stateKey of await table.list(tables, host)) {
        await table.delete(tables, stateKey);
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
