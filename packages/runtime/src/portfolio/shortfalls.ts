import type { Tables } from "@watch/store";
import { dayOf } from "../calendar.js";
import { toNanoUsd } from "../money.js";
import type { ActiveRun } from "../run/active-run.js";
import type { Course } from "../run/course.js";
import { defineShelf, shared } from "../state/shelf.js";

// A call needs its bound free, which is more than it will cost. So the last of a day's money can
// look enough for a run and not be, and the agent would fail on it at every slot until midnight.

const shortfalls = defineShelf<{ day: string; nanoUsd: number }>("shortfall");

/** Remembers that all that was left of the day did not see a run through. */
export async function noteShortfall(
  tables: Tables,
  { agent, project, startedAt }: ActiveRun,
  { thought, allocation }: Course,
): Promise<void> {
  if (
    thought?.ending === "out_of_budget" &&
    allocation &&
    allocation.reserved_usd === allocation.remaining_usd_before
  ) {
    await shortfalls.put(tables, shared(agent.name), {
      day: dayOf(startedAt, project.settings.timezone),
      nanoUsd: toNanoUsd(allocation.reserved_usd),
    });
  }
}

/** By agent, the amounts that have proved too little on that day. */
export async function readShortfalls(tables: Tables, day: string): Promise<Map<string, number>> {
  const entries = (await shortfalls.list(tables)).filter(({ value }) => value.day === day);

  return new Map(entries.map(({ name, value }) => [name, value.nanoUsd]));
}
