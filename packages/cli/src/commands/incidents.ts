import type { Command } from "commander";
import { action } from "../action.js";
import type { Session } from "../session.js";
import { paragraphs } from "../views/format.js";
import { describeIncident, describeIncidents } from "../views/incidents.js";

const HINT = "`watchd incidents ID` gives one with its timeline.";

interface IncidentOptions {
  all?: boolean;
  since?: string;
}

async function showIncidents(
  session: Session,
  id: string | undefined,
  { all, since }: IncidentOptions,
): Promise<void> {
  const watch = await session.open();

  if (id !== undefined) {
    const { timezone } = await watch.status({ recentRuns: 0 });

    return session.print(await watch.incident(id), (incident, screen) =>
      describeIncident(incident, screen, { timezone, isVerbose: session.options.verbose }),
    );
  }

  // Whoever asks what happened since a time wants what is over as well.
  const withResolved = all || since !== undefined;
  const none = withResolved
    ? "No incidents."
    : "No open incidents. `--all` adds the resolved ones.";

  session.print(await watch.incidents({ all: withResolved, since }), (found, screen) =>
    found.length > 0 ? paragraphs(describeIncidents(found, screen), screen.color.dim(HINT)) : none,
  );
}

export function incidents(program: Command): void {
  program
    .command("incidents")
    .description("list open incidents, or show one")
    .argument("[id]", "show this one, with its timeline")
    .option("-a, --all", "add the resolved ones")
    .option("--since <time>", "all since a time, such as 12h, 22:00 or 2027-03-01")
    .action(action(showIncidents));
}
