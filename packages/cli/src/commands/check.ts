import type { Run } from "@watch/runtime";
import type { Command } from "commander";
import { action } from "../action.js";
import type { Screen } from "../terminal/screen.js";
import { dotted, duration, lines } from "../views/format.js";

type Verification = NonNullable<Run["verification_before"]>;

function describeVerification(verification: Verification, screen: Screen): string {
  const { color } = screen;
  const { command, passed, error, output, exit_code: exitCode } = verification;
  const failure = color.red(error ? "✗ no answer" : "✗ fails");
  const facts = dotted(exitCode && `exit ${exitCode}`, duration(verification.duration_ms));

  return lines(
    `${passed ? color.green("✓ passes") : failure}  ${command}  ${color.dim(facts)}`,
    output.trim() && screen.quote(output.trimEnd(), "  "),
    error && screen.wrap(error, "  "),
  );
}

export function check(program: Command): void {
  program
    .command("check")
    .description("run only an agent's verify command")
    .argument("<agent>", "an agent with `verify`")
    .action(
      action(async (session, agent: string) => {
        const watch = await session.open();
        const verification = await watch.check(agent, { signal: session.interruption() });

        session.print(verification, describeVerification);
        session.failIf(!verification.passed);
      }),
    );
}
