import { CommanderError } from "commander";
import { describeFailure } from "./failure.js";
import { createProgram } from "./program.js";
import { toJson, visible } from "./terminal/safe-text.js";

function wantsJson(args: readonly string[]): boolean {
  const end = args.indexOf("--");

  return args.slice(0, end === -1 ? undefined : end).includes("--json");
}

function namesNoCommand(args: string[], json: boolean): boolean {
  const { operands, unknown } = createProgram({ json }).parseOptions(args);

  return operands.length === 0 && unknown.length === 0;
}

function reportFailure(error: unknown, json: boolean): void {
  const { code, message, exitCode, stack } = describeFailure(error);

  process.exitCode = exitCode;
  process.stderr.write(`watchd: ${visible(stack ?? message)}\n`);

  if (json) {
    process.stdout.write(`${toJson({ ok: false, error: { code, message } })}\n`);
  }
}

export async function main(args: string[]): Promise<void> {
  const json = wantsJson(args);

  try {
    await createProgram({ json }).parseAsync(
      namesNoCommand(args, json) ? ["status", ...args] : args,
      {
        from: "user",
      },
    );
  } catch (error) {
    const isHelpOrVersion = error instanceof CommanderError && error.exitCode === 0;

    if (!isHelpOrVersion) {
      reportFailure(error, json);
    }
  }
}
