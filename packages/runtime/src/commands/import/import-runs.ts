import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Tables } from "@watch/store";
import type { ImportResult } from "../../contracts/overview.js";
import { messageOf, WatchError } from "../../contracts/watch-error.js";
import type { StoreContext } from "../../state/context.js";
import { type ImportedRun, translate } from "./translate.js";

/** Keeps each transaction short, since a scheduler may be waiting for the store. */
const FILES_PER_TRANSACTION = 50;

const SIGNS_OF_A_PROJECT = ["watchd.yaml", "agents", ".watchd"];

type Fate = "imported" | "already_there" | "id_taken";

function findRunsDir(dir: string): string {
  const isProject = SIGNS_OF_A_PROJECT.some((name) => existsSync(join(dir, name)));
  const candidates = [join(dir, "runs"), ...(isProject ? [] : [dir])];
  const found = candidates.find((path) => existsSync(path) && statSync(path).isDirectory());

  if (!found) {
    throw new WatchError(
      "usage",
      `There is no folder of runs at ${dir}. Give a project with runs/, or the folder of *.json files.`,
    );
  }

  return found;
}

async function save(tables: Tables, { run, spend, ratings }: ImportedRun): Promise<Fate> {
  const earlier = await tables.runs.get(run.id);

  if (earlier && (earlier.trigger !== "import" || earlier.agent !== run.agent)) {
    return "id_taken";
  }

  if (!earlier) {
    await tables.runs.insert(run);
  }

  if (!earlier && spend) {
    await tables.spend.put(spend);
  }

  // The latest rating counts, so an older one must not be put after one that was made here.
  const known = earlier ? await tables.ratings.list(run.id) : [];

  for (const rating of ratings.filter(({ at }) => known.every((other) => other.at < at))) {
    await tables.ratings.append(rating);
  }

  return earlier ? "already_there" : "imported";
}

async function importBatch(
  context: StoreContext,
  files: string[],
  result: ImportResult,
): Promise<void> {
  const batch = new Map<string, ImportedRun>();

  for (const file of files) {
    try {
      batch.set(file, translate(context, join(result.dir, file)));
    } catch (error) {
      result.failed.push({ file, error: context.project().mask.apply(messageOf(error)) });
    }
  }

  await context.store.transaction(async (tables) => {
    for (const [file, imported] of batch) {
      const { id, status } = imported.run;
      const fate = await save(tables, imported);

      if (fate === "id_taken") {
        result.failed.push({ file, error: `another run has the id ${id}` });
      } else {
        result[fate] += 1;
      }

      if (fate === "imported" && status === "expired") {
        result.expired.push(id);
      }
    }
  });
}

/** Each run arrives whole or not at all, so an import that was cut short can be repeated. */
export async function importRuns(context: StoreContext, from = "."): Promise<ImportResult> {
  const dir = findRunsDir(resolve(context.reload().dir, from));
  const result: ImportResult = { dir, imported: 0, already_there: 0, expired: [], failed: [] };

  // A copy made on a Mac has a hidden `._` file beside each real one.
  const files = readdirSync(dir)
    .filter((name) => /^[^.].*\.json$/is.test(name))
    .sort();

  for (let start = 0; start < files.length; start += FILES_PER_TRANSACTION) {
    context.closed.throwIfAborted();
    await importBatch(context, files.slice(start, start + FILES_PER_TRANSACTION), result);
  }

  return result;
}
