import type { WatchEvent } from "@watch/runtime";
import type { Screen } from "../terminal/screen.js";
import { cost, count, dotted, duration, lines, tokens } from "./format.js";

type EventOf<Type> = Extract<WatchEvent, { type: Type }>;

const SCRIPT_NAMES = { probe: "probe", model: "run_lua", owner: "script" };

function describeCall({ name, args, ok, result }: EventOf<"call">, screen: Screen): string {
  const { color } = screen;

  return lines(
    screen.clip(`    ${ok ? color.green("●") : color.red("●")} ${name} ${color.dim(args)}`),
    !ok && screen.wrap(color.red(result), "      "),
  );
}

function describeModelCall(event: EventOf<"model_call">, screen: Screen): string {
  const { color } = screen;
  const cached = event.cache_read_tokens > 0 && `${count(event.cache_read_tokens)} cached`;
  const facts = dotted(tokens(event), cached, cost(event.cost_usd), duration(event.duration_ms));

  return screen.wrap(`${event.model} ${color.dim(facts)}`, `  ${color.magenta("◆")} `);
}

export function describeDelivery(event: EventOf<"delivery">, screen: Screen): string {
  const { channel, state, error } = event;

  if (state === "sent") {
    return screen.color.dim(`sent to ${channel}`);
  }

  const fate = state === "refused" ? `${channel} refused a message` : `not yet sent to ${channel}`;

  return screen.color.yellow(error ? `${fate}: ${error}` : fate);
}

/** An event's lines in the trace. Empty for one that is not shown. */
export function describeEvent(event: WatchEvent, screen: Screen, verbose: boolean): string {
  const { color } = screen;

  switch (event.type) {
    case "run_started":
      return dotted(color.bold(event.run_id), event.late && "late");

    case "verified": {
      const { command, passed, error } = event.verification;
      const verdict = passed ? "passes" : "fails";
      const answer = error ? color.red(error) : verdict;

      return screen.clip(`  ${color.cyan("▶")} verify ${answer} ${color.dim(command)}`);
    }

    case "script_started":
      return lines(
        `  ${color.cyan("▶")} ${SCRIPT_NAMES[event.author]}`,
        verbose && event.author === "model" && screen.quote(event.code.trim(), "    "),
      );

    case "call":
      return describeCall(event, screen);

    case "output":
      return screen.clip(`    ${color.dim("»")} ${event.text}`);

    case "script_finished": {
      const lead = `    ${color.dim(`↳ ${duration(event.duration_ms)}`)} `;

      return event.ok
        ? screen.clip(lead + color.dim(event.result))
        : screen.wrap(color.red(event.result), lead);
    }

    case "allocation":
      return event.allocation.admitted
        ? ""
        : screen.wrap(`not funded: ${event.allocation.reason}`, `  ${color.yellow("!")} `);

    case "model_call":
      return describeModelCall(event, screen);

    case "reasoning":
    case "text":
      return verbose ? screen.quote(color.dim(screen.wrap(event.text.trim(), "", 6)), "    ") : "";

    case "notice":
      return screen.wrap(event.text, `  ${color.yellow("!")} `);

    case "delivery":
      return screen.wrap(describeDelivery(event, screen), `  ${color.dim("→")} `);

    case "run_finished":
      return "";
  }
}
