import type { Status } from "../../contracts/overview.js";
import { messageOf } from "../../contracts/watch-error.js";
import type { Project } from "../../project/project.js";
import type { StoreContext } from "../../state/context.js";
import { sqlitePathOf } from "../../state/open-store.js";
import { MINUTE_MS } from "../../util/clock.js";
import { plural } from "../../util/text.js";
import { failed, ok, type Result, warning } from "./check.js";

/** A tick this recent, with no process behind it, may be cron's. */
const RECENT_TICK_MS = 15 * MINUTE_MS;

const STORE_REMEDIES: Record<string, string> = {
  newer_format: "Upgrade watchd, or restore the back-up that was made before the upgrade.",
  unavailable: "Check the disk's free space, or that the Postgres server is up and can be reached.",
};

export function storeFailure(error: unknown): Result {
  return failed(
    messageOf(error),
    STORE_REMEDIES[(error as { code?: string }).code ?? ""] ??
      "Check `store`, and that this user can write to .watchd/. Restore a damaged store from a back-up.",
  );
}

export function storeWorks({ store, project }: StoreContext): Result {
  const name = store.kind === "sqlite" ? sqlitePathOf(project()) : "The Postgres store";

  return ok(`${name} can be read and written.`);
}

/** It is never pinged from here: a ping means that the scheduler is ticking. */
export function checkHeartbeat({ settings }: Project): Result {
  return settings.heartbeatUrl
    ? ok("heartbeat_url is set. Only a ticking scheduler pings it.")
    : warning(
        "No heartbeat_url is set, so nobody is told if this machine or its scheduler dies.",
        "Set heartbeat_url to a monitor that alerts when the pings stop.",
      );
}

function checkTicking({ scheduler: { state, pid, last_tick_at }, now }: Status): Result {
  if (state === "running") {
    return ok(pid === null ? "It is running on another host." : `It is running (pid ${pid}).`);
  }

  if (state === "stalled") {
    return failed(
      `It has not ticked since ${last_tick_at} (pid ${pid}).`,
      "Restart it, and read its output for the cause.",
    );
  }

  const remedy = "Start `watchd up`, install `watchd service`, or put `watchd up --once` in cron.";

  if (!last_tick_at) {
    return warning("It has never run here.", remedy);
  }

  const isRecent = Date.parse(now) - Date.parse(last_tick_at) < RECENT_TICK_MS;

  return warning(
    `It is not running. Its last tick was at ${last_tick_at}.`,
    isRecent ? `That is as it should be under cron. Otherwise: ${remedy}` : remedy,
  );
}

export function checkScheduler(status: Status): Result[] {
  const paused = status.agents.filter((agent) => agent.paused).map(({ name }) => name);

  return [
    checkTicking(status),
    ...(paused.length > 0
      ? [warning(`Paused: ${paused.join(", ")}.`, "`watchd resume` ends a pause.")]
      : []),
    ...status.alerts.map(({ text }) => warning(text, "`watchd logs` shows the runs behind it.")),
  ];
}

export function checkOutbox({ undelivered }: Status): Result[] {
  if (undelivered.length === 0) {
    return [];
  }

  const cause = undelivered.find(({ error }) => error)?.error ?? "";

  return [
    warning(
      `${plural(undelivered.length, "message")} not delivered. ${cause}`.trim(),
      "`watchd logs` shows which. Mend the channel, and the scheduler sends those that still matter.",
    ),
  ];
}
