import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type CopyCounts, copyStore, openStore, type Store } from "@watch/store";
import { homes } from "../agenda/homes.js";
import type { WatchOptions } from "../contracts/watch.js";
import { WatchError } from "../contracts/watch-error.js";
import { openProject } from "../project/open-project.js";
import type { Project } from "../project/project.js";
import { liveHolders } from "../state/lease.js";
import { fleetNameOf, SQLITE_HOST, sqlitePathOf } from "../state/open-store.js";
import { sharedKey } from "../state/state-table.js";

async function withStore(location: string, work: (store: Store) => Promise<void>): Promise<void> {
  const store = await openStore(location);

  await work(store).finally(() => store.close());
}

/** Whatever still writes to the old store would be left behind in it. */
async function requireIdle(store: Store): Promise<void> {
  const holders = await liveHolders(store);
  const scheduler = holders.find(({ purpose }) => purpose === "schedule");

  if (scheduler) {
    throw new WatchError(
      "refused",
      `A scheduler (pid ${scheduler.process.pid}) is using the SQLite store. Stop it first.`,
    );
  }

  if (holders[0]) {
    throw new WatchError(
      "refused",
      `A run (pid ${holders[0].process.pid}) is using the SQLite store. Let it finish first.`,
    );
  }
}

/** So that its agents stay with their cursors, whichever scheduler starts first. */
function keepAgentsAt(store: Store, { agents }: Project, host: string): Promise<void> {
  return store.transaction(async (tables) => {
    for (const { name } of agents.filter((agent) => !agent.host)) {
      await homes.put(tables, sharedKey(name), { host });
    }
  });
}

/** Copies a project's SQLite history, as this host's, to the empty Postgres that `store` names. */
export async function copyHistory(
  options: Pick<WatchOptions, "dir" | "env" | "settings"> = {},
): Promise<{ host: string; rows: CopyCounts }> {
  const project = openProject({
    dir: resolve(options.dir ?? "."),
    env: options.env ?? process.env,
    overrides: options.settings,
  }).read();

  const from = sqlitePathOf(project);
  const to = project.settings.store;
  const host = fleetNameOf(project);

  if (!to) {
    throw new WatchError("settings", "Set `store: postgres://…` in watchd.yaml to say where to.");
  }

  if (!existsSync(from)) {
    throw new WatchError("refused", `There is no history to copy: ${from} does not exist.`);
  }

  await withStore(from, requireIdle);

  const rows = await copyStore(from, to, { renameHost: { from: SQLITE_HOST, to: host } });

  await withStore(to, (store) => keepAgentsAt(store, project, host));

  return { host, rows };
}
