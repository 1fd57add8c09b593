import type { RunRecord, Tables } from "@watch/store";
import { WatchError } from "../contracts/watch-error.js";

const MAX_LISTED_IDS = 5;

/** A unique prefix of an id is enough. */
export async function findRun({ runs }: Tables, idPrefix: string): Promise<RunRecord> {
  const exact = await runs.get(idPrefix);

  if (exact) {
    return exact;
  }

  const ids = idPrefix === "" ? [] : await runs.idsStartingWith(idPrefix, MAX_LISTED_IDS);

  if (ids.length > 1) {
    throw new WatchError(
      "usage",
      `"${idPrefix}" starts more than one run's id: ${ids.join(", ")}.`,
    );
  }

  const run = ids[0] && (await runs.get(ids[0]));

  if (!run) {
    throw new WatchError("usage", `There is no run "${idPrefix}". See \`watchd logs\`.`);
  }

  return run;
}
