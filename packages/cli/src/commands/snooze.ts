import type { Command } from "commander";
import { action } from "../action.js";
import { CommandError } from "../failure.js";
import type { Session } from "../session.js";
import { describeFindings } from "../views/findings.js";
import { describeIncidents } from "../views/incidents.js";

const DEFAULT_DURATION = "24h";
const INCIDENT_ID = /^#?\d+$/;

async function silence(
  session: Session,
  subject: string,
  second: string | undefined,
  third: string | undefined,
  { host }: { host?: string },
): Promise<void> {
  const watch = await session.open();

  if (INCIDENT_ID.test(subject) && third === undefined) {
    const incident = await watch.snoozeIncident(subject, second ?? DEFAULT_DURATION, {
      by: session.user,
    });

    return session.print(incident, (value, screen) => describeIncidents([value], screen));
  }

  if (second === undefined) {
    throw new CommandError(
      "usage",
      "Give an incident's number, or an agent and its finding's key.",
    );
  }

  session.print(
    await watch.snooze({ agent: subject, key: second, duration: third ?? DEFAULT_DURATION, host }),
    describeFindings,
  );
}

export function snooze(program: Command): void {
  program
    .command("snooze")
    .description("silence an incident or a finding")
    .argument("<id|agent>", "an incident's number, or the agent that raised a finding")
    .argument("[key]", "after an agent: the key, from `watchd findings`")
    .argument("[time]", "a duration (default 24h), `forever`, or `off` to end a snooze")
    .option("--host <name>", "only on this host of a fleet")
    .action(action(silence));
}
