import { resolve } from "node:path";
import type { ScriptResult } from "@watch/runtime";
import type { Command } from "commander";
import { action } from "../action.js";
import { CommandError } from "../failure.js";
import type { Session } from "../session.js";
import { visible } from "../terminal/safe-text.js";
import { lines } from "../views/format.js";

/** A relative path is looked for in the project folder, then where the command was typed. */
async function readScript(file: string, dir: string): Promise<string> {
  if (file === "-") {
    const { text } = await import("node:stream/consumers");

    return text(process.stdin);
  }

  const { existsSync, readFileSync } = await import("node:fs");
  const inProject = resolve(dir, file);

  try {
    return new TextDecoder().decode(readFileSync(existsSync(inProject) ? inProject : file));
  } catch (error) {
    throw new CommandError("usage", `${file} cannot be read (${(error as Error).message}).`);
  }
}

async function runScript(session: Session, code: string): Promise<ScriptResult> {
  if (session.options.verbose) {
    return session.traced((watch, signal) => watch.lua(code, { signal }));
  }

  const watch = await session.open();

  return watch.lua(code, { signal: session.interruption() });
}

function describeResult({ output, value }: ScriptResult): string {
  const shown = typeof value === "string" ? value : JSON.stringify(value ?? undefined, null, 2);

  return lines(output.replace(/\n$/, ""), shown);
}

export function lua(program: Command): void {
  program
    .command("lua")
    .description("run a Lua script in the sandbox, with no model")
    .argument("[file]", "the script, or - for stdin")
    .option("-e, --eval <code>", "the script itself")
    .action(
      action(async (session, file: string | undefined, options: { eval?: string }) => {
        if ((file === undefined) === (options.eval === undefined)) {
          throw new CommandError("usage", "Give one script: `lua FILE` or `lua -e CODE`.");
        }

        const code = options.eval ?? (await readScript(file ?? "-", session.dir));
        const result = await runScript(session, code);

        session.print(result, describeResult);
        session.failIf(!result.ok);

        if (result.error) {
          session.stderr.write(`watchd: ${visible(result.error.message)}`);
        }
      }),
    );
}
