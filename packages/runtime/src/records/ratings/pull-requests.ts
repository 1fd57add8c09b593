import { readPullRequestState } from "@watch/capabilities";
import { z } from "zod";
import type { StoreContext } from "../../state/context.js";
import { defineState } from "../../state/state-table.js";
import { HOUR_MS } from "../../util/clock.js";
import { rateAutomatically } from "./rate.js";

const CHECK_EVERY_MS = HOUR_MS / 4;

const openPullRequestSchema = z.object({
  repo: z.string(),
  number: z.number(),
  runId: z.string(),
  checkedAt: z.number(),
});

/** By URL. */
export const openPullRequests = defineState("pull_request", openPullRequestSchema);

/** A merged pull request was useful, and one closed unmerged neutral. */
export async function ratePullRequests({ store, clock, project }: StoreContext): Promise<void> {
  const { github } = project().settings;
  const at = clock.now();

  for (const { value: tracked, ...stateKey } of await openPullRequests.list(store)) {
    if (tracked.repo !== github?.repo || at - tracked.checkedAt < CHECK_EVERY_MS) {
      continue;
    }

    // Noted first, so that a failing request is not repeated at once.
    await openPullRequests.put(store, stateKey, { ...tracked, checkedAt: at });

    const state = await readPullRequestState(github, tracked.number);

    if (state !== "open") {
      await store.transaction(async (tables) => {
        await openPullRequests.delete(tables, stateKey);
        await rateAutomatically(tables, {
          runId: tracked.runId,
          value: state === "merged" ? "useful" : "neutral",
          source: "pull_request",
          note: `${stateKey.name} was ${state}`,
          at,
        });
      });
    }
  }
}
