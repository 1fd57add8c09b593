import type { Status } from "@watch/runtime";
import { plural } from "./format.js";
import { type Label, labelOf } from "./parts/labels.js";

/** A reason that Watch itself may be missing something, or failing to say it. */
export interface Trouble {
  text: string;
  runId?: string;
}

function schedulerTroubles({ scheduler, agents }: Status): Trouble[] {
  if (scheduler.state === "stalled") {
    return [{ text: "The scheduler's process is there, but it has stopped ticking." }];
  }

  if (scheduler.state === "stopped" && agents.some(({ schedule }) => schedule)) {
    return [
      { text: "No scheduler is running. Start one with `watchd up`, unless cron does the work." },
    ];
  }

  return [];
}

function blindAgents({ agents }: Status): Trouble[] {
  return agents.flatMap(({ name, recent_runs: runs }) => {
    const last = runs.find(({ status }) => status !== "running");
    const hasFailed = last && ["error", "interrupted", "incomplete"].includes(last.status);

    if (!last || !(hasFailed || last.verdict === "unable_to_check")) {
      return [];
    }

    return [
      { text: `The last run of ${name}: ${labelOf(last).text.toLowerCase()}.`, runId: last.id },
    ];
  });
}

function deliveryTroubles({ undelivered }: Status): Trouble[] {
  const [first] = undelivered;

  if (!first) {
    return [];
  }

  const cause = first.error ? ` ${first.channel}: ${first.error}` : "";

  return [{ text: `${plural(undelivered.length, "message")} not delivered.${cause}` }];
}

export function troublesOf(status: Status): Trouble[] {
  return [
    ...schedulerTroubles(status),
    ...status.alerts,
    ...status.problems.map(({ message }) => ({ text: message })),
    ...blindAgents(status),
    ...deliveryTroubles(status),
  ];
}

const TONES: Partial<Record<Status["health"]["state"], Label["tone"]>> = {
  needs_attention: "bad",
  all_clear: "good",
};

/** The host's answer to "is anything wrong?". */
export function headlineOf({ health }: Status): Label {
  return { text: health.text, tone: TONES[health.state] ?? "warn" };
}
