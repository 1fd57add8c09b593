import type { Run } from "@watch/runtime";
import type { Command } from "commander";
import { action } from "../action.js";
import type { Screen } from "../terminal/screen.js";
import { paragraphs } from "../views/format.js";
import { describeProposal } from "../views/plan.js";
import { describeChoices } from "../views/run.js";

const MAX_PLANS = 1000;

function describePending(runs: readonly Run[], screen: Screen): string {
  const plans = runs.map((run) =>
    paragraphs(describeProposal(run, screen), describeChoices(run, screen)),
  );

  return plans.join("\n\n\n") || "No plan waits for approval.";
}

export function pending(program: Command): void {
  program
    .command("pending")
    .description("show the plans that wait for approval, in full")
    .action(
      action(async (session) => {
        const watch = await session.open();

        session.print(await watch.runs({ status: "pending", limit: MAX_PLANS }), describePending);
      }),
    );
}
