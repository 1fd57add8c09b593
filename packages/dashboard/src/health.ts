import type { Finding, Status } from "@watch/runtime";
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

/** The answer to "is anything wrong?". It is good only if Watch is looking, and saw nothing. */
export function headlineOf(status: Status, findings: readonly Finding[]): Label {
  const open = findings.filter(({ state }) => state === "open");
  const major = open.filter(({ severity }) => severity === "major").length;

  if (major > 0) {
    return {
      text: `${plural(major, "major finding")} ${major === 1 ? "needs" : "need"} attention`,
      tone: "bad",
    };
  }

  if (troublesOf(status).length > 0) {
    return { text: "Watch may be missing something", tone: "warn" };
  }

  if (open.length > 0) {
    return { text: `${plural(open.length, "minor finding")}, nothing major`, tone: "warn" };
  }

  if (status.agents.every(({ recent_runs: runs }) => runs.length === 0)) {
    return { text: "Nothing has been checked yet", tone: "plain" };
  }

  return status.scheduler.state === "running"
    ? { text: "All quiet", tone: "good" }
    : { text: "No open findings", tone: "plain" };
}
