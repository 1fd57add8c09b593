import type { Command } from "commander";
import { action } from "../action.js";
import { describeFindings } from "../views/findings.js";
import { paragraphs } from "../views/format.js";

const HINT = "`watchd snooze AGENT KEY 4h` silences one. -v adds the evidence.";

export function findings(program: Command): void {
  program
    .command("findings")
    .description("list open and snoozed findings, worst first")
    .argument("[agent]", "only this agent's")
    .option("-a, --all", "add the resolved ones")
    .action(
      action(async (session, agent: string | undefined, { all }: { all?: boolean }) => {
        const watch = await session.open();
        const { verbose } = session.options;

        session.print(await watch.findings({ agent, all }), (found, screen) =>
          found.length > 0
            ? paragraphs(describeFindings(found, screen, verbose), screen.color.dim(HINT))
            : "No open findings.",
        );
      }),
    );
}
