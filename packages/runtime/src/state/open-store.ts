import { chmodSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { openStore, type Store } from "@watch/store";
import { WatchError } from "../contracts/watch-error.js";
import type { Project } from "../project/project.js";

/** A SQLite store serves one machine, whose history must survive a change of its name. */
export const SQLITE_HOST = "local";

export function sqlitePathOf({ stateDir }: Project): string {
  return join(stateDir, "watchd.db");
}

/** Only its owner can read it, and git leaves it alone. */
export function prepareStateDir({ stateDir }: Project): void {
  const ignoreFile = join(stateDir, ".gitignore");

  if (existsSync(ignoreFile)) {
    return;
  }

  try {
    mkdirSync(stateDir, { recursive: true, mode: 0o700 });
    chmodSync(stateDir, 0o700);
    writeFileSync(ignoreFile, "*\n");
  } catch (error) {
    throw new WatchError(
      "settings",
      `Watch cannot keep its state in ${stateDir} (${(error as NodeJS.ErrnoException).code}). ` +
        "Run it as the user who owns that, or in a folder of your own, with --read-root naming the application.",
    );
  }
}

export function openProjectStore(project: Project): Promise<Store> {
  return openStore(project.settings.store ?? sqlitePathOf(project));
}

export function fleetNameOf({ settings }: Project): string {
  const name = settings.host ?? hostname();

  if (name === "all" || name === "any") {
    throw new WatchError("settings", `A host cannot be named "${name}": agents use that word.`);
  }

  return name;
}

export function hostNameOf(project: Project, store: Store): string {
  return store.kind === "sqlite" ? SQLITE_HOST : fleetNameOf(project);
}
