import type { Command } from "commander";
import { action } from "../action.js";
import { describeFindings } from "../views/findings.js";

export function snooze(program: Command): void {
  program
    .command("snooze")
    .description("silence a finding")
    .argument("<agent>", "the agent that raised it")
    .argument("<key>", "its key, from `watchd findings`")
    .argument("[time]", "a duration such as 4h, `forever`, or `off` to end a snooze", "24h")
    .option("--host <name>", "only on this host of a fleet")
    .action(
      action(
        async (
          session,
          agent: string,
          key: string,
          duration: string,
          options: { host?: string },
        ) => {
          const watch = await session.open();
          const findings = await watch.snooze({ agent, key, duration, host: options.host });

          session.print(findings, describeFindings);
        },
      ),
    );
}
