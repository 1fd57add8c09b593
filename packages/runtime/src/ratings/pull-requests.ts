import { readPullRequestState } from "@watch/capabilities";
import type { Tables } from "@watch/store";
import { HOUR_MS } from "../clock.js";
import type { ActiveRun } from "../run/active-run.js";
import type { Runtime } from "../runtime.js";
import { defineShelf, shared } from "../state/shelf.js";
import { creditedRunOf, rateAutomatically } from "./rate.js";

const CHECK_EVERY_MS = HOUR_MS / 4;

interface OpenPullRequest {
  repo: string;
  number: number;
  runId: string;
  checkedAt: number;
}

/** By URL. */
const openPullRequests = defineShelf<OpenPullRequest>("pull_request");

export async function trackPullRequests(tables: Tables, run: ActiveRun): Promise<void> {
  const repo = run.project.settings.github?.repo ?? "";

  for (const { number, url } of run.notebook.pullRequests) {
    await openPullRequests.put(tables, shared(url), {
      repo,
      number,
      runId: creditedRunOf(run),
      checkedAt: 0,
    });
  }
}

/** A merged pull request was useful, and one closed unmerged neutral. */
export async function ratePullRequests({ store, clock, project }: Runtime): Promise<void> {
  const { github } = project().settings;
  const at = clock.now();

  for (const { value: tracked, ...place } of await openPullRequests.list(store)) {
    if (tracked.repo !== github?.repo || at - tracked.checkedAt < CHECK_EVERY_MS) {
      continue;
    }

    // Noted first, so that a failing request is not repeated at once.
    await openPullRequests.put(store, place, { ...tracked, checkedAt: at });

    const state = await readPullRequestState(github, tracked.number);

    if (state !== "open") {
      await store.transaction(async (tables) => {
        await openPullRequests.delete(tables, place);
        await rateAutomatically(tables, {
          runId: tracked.runId,
          value: state === "merged" ? "useful" : "neutral",
          source: "pull_request",
          note: `${place.name} was ${state}`,
          at,
        });
      });
    }
  }
}
