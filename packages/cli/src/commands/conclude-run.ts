import type { Run } from "@watch/runtime";
import type { Session } from "../session.js";
import { hasFailed } from "../views/labels.js";
import { describeRun } from "../views/run.js";

/** Prints a manual run. It speaks only of what it looked at, so trouble that others found heads it. */
export async function concludeRun(session: Session, run: Run): Promise<void> {
  const { health } = await (await session.open()).status({ recentRuns: 0 });

  if (health.state === "needs_attention" && run.verdict !== health.state) {
    session.say(health.text, (text, screen) => `${screen.color.red(screen.wrap(text))}\n`);
  }

  session.print(run, describeRun);
  session.failIf(hasFailed(run));
}
