import type { Watch } from "@watch/runtime";
import type { Command } from "commander";
import { action, wholeNumber } from "../action.js";
import { CommandError } from "../failure.js";
import type { Screen } from "../terminal/screen.js";
import { count, relativeTime } from "../views/format.js";

type Version = Awaited<ReturnType<Watch["memory"]>>[number];

interface MemoryOptions {
  show?: number | true;
  restore?: number;
}

function describeVersions(versions: readonly Version[], screen: Screen): string {
  if (versions.length === 0) {
    return "This agent remembers nothing yet.";
  }

  return screen.table({
    head: ["VERSION", "SAVED", "BY", "CHARS", "STARTS WITH"],
    alignRight: ["VERSION", "CHARS"],
    rows: versions.map(({ version, saved_at: savedAt, author, content }) => [
      String(version),
      relativeTime(savedAt),
      author,
      count(content.length),
      screen.clip(content.trim(), 40),
    ]),
  });
}

function pick(versions: readonly Version[], wanted: number | true): Version {
  const found = versions.find(({ version }) => wanted === true || version === wanted);

  if (!found) {
    throw new CommandError("usage", "There is no such version. `watchd memory AGENT` lists them.");
  }

  return found;
}

export function memory(program: Command): void {
  program
    .command("memory")
    .description("list, show or restore what an agent remembers")
    .argument("<agent>", "whose memory")
    .option("--show [version]", "print a version; by default the newest", wholeNumber)
    .option("--restore <version>", "make an earlier version the newest", wholeNumber)
    .action(
      action(async (session, agent: string, { show, restore }: MemoryOptions) => {
        const watch = await session.open();

        if (restore !== undefined) {
          await watch.restoreMemory(agent, restore);
        }

        const versions = await watch.memory(agent);

        if (show === undefined) {
          session.print(versions, describeVersions);
        } else {
          session.print(pick(versions, show), ({ content }) => content.trimEnd());
        }
      }),
    );
}
