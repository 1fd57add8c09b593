import type { Queue, QueueOptions } from "@watch/runtime";
import type { Command } from "commander";
import { action } from "../action.js";
import { Journal } from "../journal.js";
import type { Session } from "../session.js";
import { describeStart } from "../views/journal.js";
import { hasFailed } from "../views/labels.js";

export const HOST_OPTION = [
  "--host <name>",
  "this machine's name in a fleet; default: its hostname",
] as const;

/** Called only on Postgres, so nobody else loads the fleet. */
async function openQueue(options: QueueOptions): Promise<Queue> {
  const fleet = await import("@watch/fleet");

  return fleet.openQueue(options);
}

export async function keepWatching(
  session: Session,
  { host, role }: { host?: string; role: "scheduler" | "worker" },
): Promise<void> {
  const watch = await session.open({ host, unattended: true });
  const status = await watch.status();
  const journal = new Journal(session, status.timezone);
  let isDraining = false;

  journal.follow(watch);

  session.onStopSignal(() => {
    journal.note(
      isDraining
        ? "Interrupting the runs."
        : "Stopping once the runs finish. Again to interrupt them.",
    );

    // The session awaits the same closing, and reports its failure.
    watch.close(isDraining ? { graceMs: 0 } : {}).catch(() => undefined);
    isDraining = true;
  });

  const { stopped } = await watch.start({ queue: openQueue, role });

  journal.note(
    role === "worker" ? `Working as ${status.host}. Ctrl-C stops.` : describeStart(status),
    ...status.warnings,
  );
  await stopped;

  journal.note("Stopped.");
  session.print({ stopped: true }, () => "");
}

/** Prints nothing when all is quiet, since cron mails whatever is printed. */
async function runOnce(session: Session, host: string | undefined): Promise<void> {
  const watch = await session.open({ host, unattended: true });
  const signal = session.interruption();
  const { timezone, problems, warnings } = await watch.status();
  const journal = new Journal(session, timezone);

  journal.follow(watch);
  journal.note(...warnings, ...problems.map(({ message }) => message));

  const runs = await watch.runDue({ signal });
  const { is_cut_off: isCutOff } = await watch.status({ recentRuns: 0 });

  if (isCutOff) {
    journal.note('No channel is taking messages, so you would not be paged. See "watchd status".');
  }

  session.print(runs, (_, screen) =>
    runs.length === 0 && screen.isTerminal ? "Nothing is due." : "",
  );
  session.failIf(runs.some(hasFailed) || problems.length > 0 || isCutOff || signal.aborted);
}

export function up(program: Command): void {
  program
    .command("up")
    .description("run the agents on their schedules")
    .option("--once", "run what is due, deliver and exit: for cron")
    .option(...HOST_OPTION)
    .action(
      action((session, { once, host }: { once?: boolean; host?: string }) =>
        once ? runOnce(session, host) : keepWatching(session, { host, role: "scheduler" }),
      ),
    );
}
