import type { Command } from "commander";
import { action } from "../action.js";
import type { Session } from "../session.js";
import { describeCopy } from "../views/fleet.js";
import { HOST_OPTION } from "./up.js";

async function copy(
  session: Session,
  url: string | undefined,
  { host }: { host?: string },
): Promise<void> {
  const { copyHistory } = await import("@watch/runtime");
  const settings = { ...session.settings, ...(url && { store: url }), ...(host && { host }) };
  const copied = await copyHistory({ dir: session.dir, settings });

  session.print(copied, (value, screen) => screen.wrap(describeCopy(value, url !== undefined)));
}

export function store(program: Command): void {
  program
    .command("store")
    .description("move the history from SQLite to Postgres")
    .command("copy")
    .description("copy this folder's SQLite history, whole, to an empty Postgres database")
    .argument("[url]", "a postgres:// URL; default: the `store` setting")
    .option(...HOST_OPTION)
    .action(action(copy));
}
