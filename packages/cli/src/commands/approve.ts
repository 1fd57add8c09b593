import type { Plan, Run } from "@watch/runtime";
import type { Command } from "commander";
import { action } from "../action.js";
import { CommandError } from "../failure.js";
import type { Session } from "../session.js";
import type { Screen } from "../terminal/screen.js";
import { paragraphs } from "../views/format.js";
import { hasFailed } from "../views/labels.js";
import { describeProposal } from "../views/plan.js";
import { describeEnding, describeRun } from "../views/run.js";

async function confirmLiveTools(session: Session, plan: Plan | null): Promise<void> {
  if (!plan?.live_tools.length || !session.canAsk) {
    return;
  }

  const answer = await session.interview((ask) => ask("Switch those tools on? [y/N]"));

  if (!/^y(es)?$/i.test(answer)) {
    throw new CommandError("refused", "Not approved. The plan still waits.");
  }
}

function describeApproval(run: Run, screen: Screen): string {
  if (run.approves) {
    // The calls are already on the screen. Only a new plan has more to show.
    return run.status === "pending"
      ? describeRun(run, screen)
      : paragraphs(screen.markdown(run.result), describeEnding(run, screen));
  }

  return run.status === "superseded"
    ? `The verify command passes now, so nothing ran: ${run.id} is superseded.`
    : `Approved. ${run.host} will carry out ${run.id}.`;
}

export function approve(program: Command): void {
  program
    .command("approve")
    .description("carry out a plan, exactly and once")
    .argument("<id>", "a pending run's id, or the start of one")
    .option("-y, --yes", "do not ask before Claude Code's own tools go live")
    .action(
      action(async (session, id: string, { yes }: { yes?: boolean }) => {
        const proposal = await (await session.open()).show(id);

        // Any other run goes to the runtime unshown, which says why it cannot be approved.
        if (proposal.status === "pending") {
          session.say(proposal, (run, screen) => `${describeProposal(run, screen)}\n`);
          await confirmLiveTools(session, yes ? null : proposal.plan);
        }

        const decision = { by: session.user, digest: proposal.plan?.digest ?? "" };
        const run = await session.traced((watch, signal) =>
          watch.approve(proposal.id, { ...decision, signal }),
        );

        session.print(run, describeApproval);
        session.failIf(hasFailed(run));
      }),
    );
}
