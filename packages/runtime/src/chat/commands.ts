import type { Incoming } from "@watch/reporters";
import { quiet } from "../commands/quiet.js";
import { incidentOfMessage } from "../messages/threads.js";
import { listIncidents } from "../queries/incidents.js";
import type { Runtime } from "../run/runtime.js";
import { timeInWords } from "../util/calendar.js";
import { bulletList } from "../util/markdown.js";
import { paragraphs } from "../util/text.js";
import { acknowledge } from "./incident-actions.js";
import { describeIncidents, describeStatus } from "./status-text.js";

export const HELP = paragraphs(
  "Ask me anything about the application. To ask about an incident, reply to its message. A change that you ask for comes back as a plan to approve.",
  bulletList([
    "/status: how things stand",
    "/incidents: the open ones, and those of the last day",
    "/ack: stop the repeats of the incident that you reply to, or of all. `/ack 12` names one",
    "/quiet 30m: page nobody for that long. `/quiet off` ends it",
  ]),
);

type Command = Incoming & { name: string; channel: string; mayBeOthers?: boolean };

async function ack(runtime: Runtime, { text, replyTo, channel, by }: Command): Promise<string> {
  const named = text || (replyTo && (await incidentOfMessage(runtime.store, channel, replyTo)));
  const unacked = (await listIncidents(runtime)).filter(
    ({ announced, acked_at }) => announced && !acked_at,
  );
  const answers: string[] = [];

  for (const id of named ? [named] : unacked.map((incident) => incident.id)) {
    answers.push(await acknowledge(runtime, id, by));
  }

  return answers.join(" ") || "No incident is waiting to be acknowledged.";
}

async function beQuiet(runtime: Runtime, { text, by }: Command): Promise<string> {
  if (text === "") {
    return "Say for how long, as in `/quiet 30m`, or end it with `/quiet off`.";
  }

  const { quiet_until: until } = await quiet(runtime, text.toLowerCase(), { by });
  const { timezone } = runtime.project().settings;

  return until
    ? `Quiet until ${timeInWords(Date.parse(until), runtime.clock.now(), timezone)}. Whatever is still wrong then will page.`
    : "Paging is on.";
}

const COMMANDS = new Map<string, (runtime: Runtime, command: Command) => Promise<string>>([
  ["status", (runtime) => describeStatus(runtime)],
  ["incidents", describeIncidents],
  ["ack", ack],
  ["quiet", beQuiet],
  ["help", async () => HELP],
]);

/** Gives markdown, with no model. Any other command gets the help, unless it may be for another bot. */
export async function answerCommand(
  runtime: Runtime,
  command: Command,
): Promise<string | undefined> {
  const answer = COMMANDS.get(command.name);

  return answer?.(runtime, command) ?? (command.mayBeOthers ? undefined : HELP);
}
