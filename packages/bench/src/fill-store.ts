import type { Store } from "@watch/store";

const DAY_MS = 86_400_000;
const RUNS_PER_FUNDED_RUN = 11;
const RATINGS = ["useful", "neutral", "useful", "neutral", "useful", "neutral", "harmful"];

export interface Filling {
  runs: number;
  /** They take turns. */
  agents: readonly string[];
  /** The runs are spread evenly over this many days, up to now. Their days are UTC days. */
  days: number;
}

/** Writes a history in one transaction: mostly quiet runs, some paid and rated. Gives the ids. */
export function fillStore(store: Store, { runs, agents, days }: Filling): Promise<string[]> {
  const now = Date.now();

  return store.transaction(async (tables) => {
    const ids: string[] = [];

    for (let index = 0; index < runs; index += 1) {
      const id = `fill${index.toString(36).padStart(6, "0")}`;
      const at = Math.round(now - (days * DAY_MS * (runs - index)) / runs);
      const funded = index % RUNS_PER_FUNDED_RUN === 0;

      await tables.runs.insert({
        id,
        agent: agents[index % agents.length] as string,
        goal: null,
        host: "local",
        trigger: "schedule",
        status: funded ? "success" : "quiet",
        verdict: funded ? "all_clear" : null,
        result: funded ? "## All clear\n\nNo new errors in `app.log`." : "Nothing new.",
        error: null,
        startedAt: at,
        day: new Date(at).toISOString().slice(0, 10),
        durationMs: funded ? 8000 : 40,
        revision: null,
        funded,
        reservedNanoUsd: 0,
        awaitsRating: false,
        details: {},
      });

      if (funded) {
        const value = RATINGS[index % RATINGS.length] as string;

        await tables.spend.put({
          runId: id,
          call: 1,
          at,
          model: "filler",
          costNanoUsd: 12_000_000,
          inputTokens: 3000,
          outputTokens: 200,
          cacheReadTokens: 0,
          cacheWriteTokens: 0,
          reasoningTokens: 0,
        });
        await tables.ratings.append({ runId: id, value, source: "owner", note: null, at });
      }

      ids.push(id);
    }

    return ids;
  });
}
