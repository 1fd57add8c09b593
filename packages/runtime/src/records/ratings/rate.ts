import type { Tables } from "@watch/store";
import type { Outcome } from "../../contracts/run.js";

/** An automatic rating never overrules one that the owner gave. */
export async function rateAutomatically(
  tables: Tables,
  rating: {
    runId: string;
    value: Outcome;
    source: "verify" | "plan" | "pull_request";
    note: string;
    at: number;
  },
): Promise<void> {
  const earlier = await tables.ratings.list(rating.runId);

  if (earlier.every(({ source }) => source !== "owner")) {
    await tables.ratings.append(rating);
  }
}
