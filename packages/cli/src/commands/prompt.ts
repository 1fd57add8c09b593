import type { Command } from "commander";
import { action } from "../action.js";
import { lines } from "../views/format.js";

export function prompt(program: Command): void {
  program
    .command("prompt")
    .description("write the system prompt out for editing; overwrites nothing")
    .action(
      action(async (session) => {
        const { writeSystemPrompt } = await import("@watch/runtime");

        session.print(writeSystemPrompt({ dir: session.dir }), ({ file, created }) =>
          lines(
            created ? `Wrote ${file}.` : `${file} is already there, and untouched.`,
            "Agents use it unless prompt_path is set. Delete it to return to the bundled prompt.",
            "Placeholders: {api}, {date}, {memory} and {report_channel}.",
          ),
        );
      }),
    );
}
