import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Watch } from "@watch/runtime";
import type { Command } from "commander";
import { action } from "../action.js";
import type { Screen } from "../terminal/screen.js";
import { count, lines, paragraphs, plural } from "../views/format.js";

type ImportResult = Awaited<ReturnType<Watch["importRuns"]>>;

function describeImport(
  { dir, imported, already_there, expired, failed }: ImportResult,
  screen: Screen,
): string {
  return paragraphs(
    lines(
      `Imported ${plural(imported, "run")} from ${dir}.`,
      already_there > 0 && `Already there: ${count(already_there)}.`,
    ),
    expired.length > 0 &&
      lines(
        screen.wrap(
          "These were pending. They have no recorded calls to approve, so they are now expired. Run their agents again:",
        ),
        ...expired.map((id) => `  ${id}`),
      ),
    failed.length > 0 &&
      lines(
        screen.color.red(`${plural(failed.length, "file")} not imported:`),
        ...failed.map(({ file, error }) => screen.wrap(`${file}: ${error}`, "  ")),
      ),
  );
}

export function importRuns(program: Command): void {
  program
    .command("import")
    .description("bring in the run history of the Go watchd")
    .argument("[dir]", "its project folder, or the folder of *.json files (default: runs/)")
    .action(
      action(async (session, dir: string | undefined) => {
        const watch = await session.open();

        // A relative path is looked for in the project folder, then where the command was typed.
        const from = dir && !existsSync(resolve(session.dir, dir)) ? resolve(dir) : dir;
        const result = await watch.importRuns(from);

        session.print(result, describeImport);
        session.failIf(result.failed.length > 0);
      }),
    );
}
