import { setTimeout as delay } from "node:timers/promises";
import type { Command } from "commander";
import { action } from "../action.js";
import { describeFailure } from "../failure.js";
import { passThrough } from "../pass-through.js";
import { requireProject } from "../require-project.js";
import type { Session } from "../session.js";

/** How long after the command's end a store may keep the wrapper waiting. */
const PATIENCE_MS = 10_000;

type Ending = { at: number; exitCode: number };

async function record(
  session: Session,
  name: string,
  startedAt: number,
  ending: Promise<Ending>,
): Promise<void> {
  requireProject(session);

  const { createWatch } = await import("@watch/runtime");

  async function checkIn(ended?: Ending): Promise<void> {
    const watch = await createWatch({ dir: session.dir, settings: session.settings });

    await watch.checkIn(name, { startedAt, ended }).finally(() => watch.close());
  }

  // No connection is held while the command runs, and its end is recorded even if its start was not.
  await checkIn().catch(() => undefined);
  await checkIn(await ending);
}

/** The command starts at once, and nothing that befalls the check-in changes its outcome. */
async function runJob(session: Session, name: string, command: string[]): Promise<void> {
  const startedAt = Date.now();
  const ending = passThrough(command, session).then((exitCode) => ({
    at: Date.now(),
    exitCode,
  }));

  const problem = record(session, name, startedAt, ending).catch(
    (error) => describeFailure(error).message,
  );
  const { exitCode } = await ending;
  const overdue = delay(PATIENCE_MS, "The store did not answer in time.", { ref: false });
  const reason = await Promise.race([problem, overdue]);

  process.exitCode = exitCode;
  session.print({ exit_code: exitCode }, () => "");

  if (reason) {
    session.stderr.write(`watchd: the job ran, but its check-in was not recorded. ${reason}`);

    // A connection that hangs must not keep the caller waiting.
    setTimeout(() => process.exit(), 1000).unref();
  }
}

export function job(program: Command): void {
  program
    .command("job")
    .description("run a periodic command, and record its check-in")
    .argument("<name>", "its name under `jobs` in watchd.yaml")
    .argument("<command...>", "after `--`, the command and its arguments")
    .action(action(runJob));
}
