import type { Tables } from "@watch/store";
import { z } from "zod";
import type { CheckIn } from "../contracts/watch.js";
import { WatchError } from "../contracts/watch-error.js";
import type { StoreContext } from "../state/context.js";
import { defineState, sharedKey } from "../state/state-table.js";

const MAX_RUNS = 30;

const historySchema = z.object({
  /** Oldest first. */
  runs: z.array(z.object({ startedAt: z.number(), durationMs: z.number(), exitCode: z.number() })),
  /** The earliest start that no end has followed. */
  runningSince: z.number().optional(),
});

type JobHistory = z.infer<typeof historySchema>;

/** All hosts share these, since a job may run on any of them. */
const histories = defineState("job", historySchema);

export async function loadJobHistory(tables: Tables, name: string): Promise<JobHistory> {
  return (await histories.get(tables, sharedKey(name))) ?? { runs: [] };
}

function withCheckIn(history: JobHistory, { startedAt, ended }: CheckIn): JobHistory {
  if (!ended) {
    return { ...history, runningSince: history.runningSince ?? startedAt };
  }

  const run = {
    startedAt,
    durationMs: Math.max(0, ended.at - startedAt),
    exitCode: ended.exitCode,
  };
  const runs = [...history.runs, run].sort((left, right) => left.startedAt - right.startedAt);

  return { runs: runs.slice(-MAX_RUNS) };
}

export async function checkIn(
  { store, project }: StoreContext,
  name: string,
  news: CheckIn,
): Promise<void> {
  const { settings, dir } = project();

  if (!Object.hasOwn(settings.jobs, name)) {
    throw new WatchError("usage", `There is no job "${name}" under jobs in ${dir}/watchd.yaml.`);
  }

  await store.transaction(async (tables) => {
    await histories.put(
      tables,
      sharedKey(name),
      withCheckIn(await loadJobHistory(tables, name), news),
    );
  });
}
