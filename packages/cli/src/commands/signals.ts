import type { Command } from "commander";
import { action } from "../action.js";
import { describeHistory, describeSignals, SPARKLINE_POINTS } from "../views/signals.js";

const NONE = "No series yet. `watchd run` records the first samples.";

export function signals(program: Command): void {
  program
    .command("signals")
    .description("list each series: now, its usual range and a sparkline")
    .argument("[name]", "one series, or all whose name or label holds this text")
    .option("--since <time>", "how far back to show, such as 6h or 7d", "24h")
    .action(
      action(async (session, text: string | undefined, { since }: { since: string }) => {
        const watch = await session.open();
        const all = await watch.signals();
        const sought = text?.toLowerCase() ?? "";

        const named = all.filter(({ name }) => name === text);
        const alike = all.filter(({ name, label }) =>
          `${name}\n${label}`.toLowerCase().includes(sought),
        );
        const chosen = named.length > 0 ? named : alike;

        if (text !== undefined && chosen.length === 0) {
          const { WatchError } = await import("@watch/runtime");

          throw new WatchError(
            "usage",
            `There is no series like "${text}". \`watchd signals\` lists them.`,
          );
        }

        const histories = await Promise.all(
          chosen.map(({ name, agent, host }) =>
            watch.signalHistory(name, { agent, host, since, points: SPARKLINE_POINTS }),
          ),
        );

        session.print(
          histories.filter((history) => history !== undefined),
          ([first, ...others], screen) => {
            if (!first) {
              return NONE;
            }

            return text !== undefined && others.length === 0
              ? describeHistory(first, screen)
              : describeSignals([first, ...others], screen);
          },
        );
      }),
    );
}
