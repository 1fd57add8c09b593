import type { Status } from "@watch/runtime";
import type { Screen } from "../terminal/screen.js";
import { describeHosts } from "./fleet.js";
import { dotted, dueTime, lines, paragraphs, plural, relativeTime, usd } from "./format.js";
import { endingOf } from "./labels.js";
import { describeUndelivered } from "./run.js";

type Agent = Status["agents"][number];

const MAX_LISTED_UNDELIVERED = 5;

function describeHealth({ health: { state, text } }: Status, screen: Screen): string {
  const { color } = screen;
  const tones: Partial<Record<typeof state, typeof color.red>> = {
    needs_attention: color.red,
    all_clear: color.green,
  };

  return color.bold((tones[state] ?? color.yellow)(screen.wrap(text)));
}

function describeScheduler({ scheduler }: Status, screen: Screen): string {
  const { color } = screen;
  const { state, pid, last_tick_at: lastTickAt } = scheduler;
  const lastTick = lastTickAt && `last tick ${relativeTime(lastTickAt)}`;

  const descriptions = {
    running: dotted(
      `${color.green("●")} Scheduler running`,
      pid === null ? "on another host" : `pid ${pid}`,
      lastTick,
    ),
    stalled: dotted(color.red("● Scheduler stalled"), `pid ${pid} is not ticking`, lastTick),
    stopped: dotted(
      `${color.yellow("○")} Scheduler stopped`,
      lastTick,
      "start it with `watchd up`",
    ),
  };

  return screen.wrap(descriptions[state]);
}

function describeSpend(status: Status): string {
  const budget = status.daily_budget_usd === null ? "" : ` of ${usd(status.daily_budget_usd)}`;

  return dotted(
    `  ${usd(status.spent_today_usd)}${budget} spent today`,
    status.has_unknown_cost && "plus calls of unknown price",
    status.channels.length > 0 && `reports go to ${status.channels.join(", ")}`,
  );
}

function nextRunOf({ schedule, paused, next_due_at: dueAt }: Agent, { color }: Screen): string {
  if (paused && schedule) {
    return color.yellow("paused");
  }

  return dueAt ? `${dueTime(dueAt)} ${color.dim(`(${schedule})`)}` : color.dim("manual");
}

function describeAgents(agents: readonly Agent[], screen: Screen): string {
  const { color } = screen;

  return screen.table({
    head: ["AGENT", "LAST RUN", "WHEN", "COST", "TODAY", "NEXT"],
    alignRight: ["COST", "TODAY"],
    rows: agents.map((agent) => {
      const [last] = agent.recent_runs;
      const lastRun = last
        ? [endingOf(last, screen), relativeTime(last.started_at), usd(last.cost_usd)]
        : [color.dim("  never"), "", ""];

      return [agent.name, ...lastRun, usd(agent.spent_today_usd), nextRunOf(agent, screen)];
    }),
    notes: agents.map(({ held }) => (held ? screen.wrap(color.yellow(`held: ${held}`), "  ") : "")),
  });
}

export function describeProblems(problems: Status["problems"], screen: Screen): string {
  return lines(...problems.map(({ message }) => screen.wrap(message, `${screen.color.red("✗")} `)));
}

function describeTroubles(
  { alerts, problems, warnings, undelivered }: Status,
  screen: Screen,
): string {
  const lead = `${screen.color.red("!")} `;
  const unlisted = undelivered.length - MAX_LISTED_UNDELIVERED;

  return lines(
    describeProblems(problems, screen),
    ...warnings.map((warning) => screen.wrap(warning, `${screen.color.yellow("!")} `)),
    ...alerts.map(({ text, since }) =>
      screen.wrap(`${text} ${screen.color.dim(`(${relativeTime(since)})`)}`, lead),
    ),
    ...undelivered
      .slice(0, MAX_LISTED_UNDELIVERED)
      .map((message) =>
        screen.wrap(`${message.run_id ?? "A notice"} is ${describeUndelivered(message)}`, lead),
      ),
    unlisted > 0 && `${lead}And ${unlisted} more undelivered.`,
  );
}

export function describeSuggestions(suggestions: readonly string[][], { color }: Screen): string {
  return lines(
    ...suggestions.map(([command = "", why]) => `  ${color.cyan(command.padEnd(20))}${why}`),
  );
}

function describeWaiting(status: Status, screen: Screen): string {
  const waiting = [
    { total: status.pending_plans, noun: "plan", state: "to approve", command: "watchd pending" },
    { total: status.open_incidents, noun: "incident", state: "open", command: "watchd incidents" },
    { total: status.open_findings, noun: "finding", state: "open", command: "watchd findings" },
    { total: status.unrated_runs, noun: "run", state: "to rate", command: "watchd rate" },
  ].filter(({ total }) => total > 0);

  return describeSuggestions(
    waiting.map(({ total, noun, state, command }) => [command, `${plural(total, noun)} ${state}`]),
    screen,
  );
}

function describeGaps({ channels, scheduler }: Status, screen: Screen): string {
  const gaps = lines(
    channels.length === 0 && "No channel is set, so reports stay on this machine.",
    !scheduler.has_heartbeat_url &&
      "No heartbeat_url is set, so a dead scheduler would go unnoticed.",
  );

  return gaps && screen.color.dim(screen.wrap(gaps));
}

export function describeNoAgents(screen: Screen): string {
  const suggestions = [
    ["watchd run", "check this folder and host now, with no setup"],
    ["watchd init", "write a health agent and an example"],
    ["watchd --help", "see every command"],
  ];

  return paragraphs("No agents here yet.", describeSuggestions(suggestions, screen));
}

export function describeStatus(status: Status, screen: Screen): string {
  const { agents, problems } = status;

  return paragraphs(
    agents.length + status.open_findings > 0 && describeHealth(status, screen),
    lines(describeScheduler(status, screen), describeSpend(status)),
    agents.length > 0 && describeAgents(agents, screen),
    status.hosts.length > 0 && describeHosts(status.hosts, screen),
    agents.length + problems.length === 0 && describeNoAgents(screen),
    describeTroubles(status, screen),
    describeWaiting(status, screen),
    describeGaps(status, screen),
  );
}
