import type { Status } from "@watch/runtime";
import type { Command } from "commander";
import { action } from "../action.js";
import type { Screen } from "../terminal/screen.js";
import { dotted, paragraphs, usd } from "../views/format.js";
import { describeNoAgents, describeProblems } from "../views/status.js";

type Listing = Pick<Status, "agents" | "problems">;

function describeListing({ agents, problems }: Listing, screen: Screen): string {
  const { dim } = screen.color;

  const table = screen.table({
    head: ["AGENT", "SCHEDULE", "GOAL", "AUTHORITY", "BUDGET", "MODEL"],
    alignRight: ["BUDGET"],
    rows: agents.map((agent) => [
      agent.name,
      dotted(agent.schedule ?? dim("manual"), agent.paused && "paused"),
      agent.goal ?? dim("–"),
      agent.authority,
      agent.budget_usd === null ? dim("–") : usd(agent.budget_usd),
      agent.model ?? dim("probe only"),
    ]),
  });

  const listing = paragraphs(agents.length > 0 && table, describeProblems(problems, screen));

  return listing || describeNoAgents(screen);
}

export function list(program: Command): void {
  program
    .command("list")
    .description("list the agents, and files that do not load")
    .action(
      action(async (session) => {
        const watch = await session.open();
        const { agents, problems } = await watch.status();

        session.print({ agents, problems }, describeListing);
      }),
    );
}
