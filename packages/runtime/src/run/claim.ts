import { randomUUID } from "node:crypto";
import type { NewRun, Tables } from "@watch/store";
import { dayOf, timestampOf } from "../calendar.js";
import { MINUTE_MS } from "../clock.js";
import type { Runtime } from "../runtime.js";
import { Lease } from "../state/lease.js";
import { persist } from "../state/persist.js";
import { type Place, placeOf } from "../state/shelf.js";
import { digestOf } from "../text.js";
import { WatchError } from "../watch-error.js";
import { type ActiveRun, NO_DETAILS, type RunRequest, type StoredDetails } from "./active-run.js";
import { Notebook } from "./notebook.js";
import { createRecorder } from "./recorder.js";
import { recoverRuns } from "./recover.js";

/** Nobody waits at a terminal for a scheduled run, so it outwaits any outage of the store. */
const MANUAL_PATIENCE_MS = MINUTE_MS;

export class AgentBusyError extends WatchError {
  constructor(agent: string, runId: string) {
    super("refused", `${agent} is already running, as ${runId}.`);
  }
}

export function runLockOf({ host, name }: Place): Place {
  return { host, name: `run:${name}` };
}

/** `health_2027-03-28_071500.123456`. The fraction keeps one id from being another's prefix. */
function newRunId(agent: string, at: number, timezone: string): string {
  const milliseconds = String(Math.floor(at) % 1000).padStart(3, "0");

  return `${agent}_${timestampOf(at, timezone)}.${milliseconds}${randomUUID().slice(0, 3)}`;
}

function newRun(runtime: Runtime, request: RunRequest, lock: Place): NewRun {
  const { agent } = request;
  const { timezone } = runtime.project().settings;
  const startedAt = runtime.clock.now();

  const details: StoredDetails = {
    ...NO_DETAILS,
    lock,
    late: request.late ?? false,
    approves: request.approves ?? null,
    goal_hash: agent.goal?.hash ?? null,
    prompt_hash: digestOf(agent.prompt),
  };

  return {
    id: newRunId(agent.name, startedAt, timezone),
    agent: agent.name,
    goal: agent.goal?.name ?? null,
    host: runtime.host,
    trigger: request.trigger,
    status: "running",
    verdict: null,
    result: "",
    error: null,
    startedAt,
    day: dayOf(startedAt, timezone),
    durationMs: 0,
    revision: agent.hash,
    funded: false,
    reservedNanoUsd: 0,
    awaitsRating: false,
    details,
  };
}

async function insertRun(tables: Tables, draft: () => NewRun): Promise<NewRun> {
  const run = draft();

  return (await tables.runs.insert(run)) ? run : insertRun(tables, draft);
}

/** Locks the agent, records the run as started, and holds the lock for as long as `work` takes. */
export async function withClaim<Result>(
  runtime: Runtime,
  request: RunRequest,
  work: (run: ActiveRun) => Promise<Result>,
): Promise<Result> {
  const { agent, adHoc, trigger } = request;
  const place = placeOf(agent, runtime.host);
  const lock = runLockOf(adHoc ? { ...place, name: `${adHoc}:${randomUUID()}` } : place);
  const lease = new Lease(runtime.store, lock);

  await recoverRuns(runtime);

  try {
    const record = await runtime.store.transaction(async (tables) => {
      const run = await insertRun(tables, () => newRun(runtime, request, lock));
      const rival = await lease.take(tables, run.id);

      if (rival) {
        throw new AgentBusyError(agent.name, rival.purpose);
      }

      await request.onClaim?.(tables, run.id);

      return run;
    });

    const recorder = createRecorder(runtime, record);
    const patienceMs = trigger === "schedule" ? Number.POSITIVE_INFINITY : MANUAL_PATIENCE_MS;
    const stops = [runtime.closed, lease.lost, request.signal ?? runtime.closed];
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(new RunTimeout()), agent.timeoutMs).unref();

    recorder.emit({ type: "run_started", trigger, late: request.late ?? false });

    // A channel that is half set up would otherwise fail in silence.
    for (const text of trigger === "manual" ? runtime.project().warnings : []) {
      recorder.emit({ type: "notice", text });
    }

    try {
      return await work({
        ...request,
        id: record.id,
        runtime,
        project: runtime.project(),
        place,
        startedAt: record.startedAt,
        signal: AbortSignal.any([...stops, timeout.signal]),
        notebook: new Notebook(),
        emit: recorder.emit,
        persist: (change) => persist(runtime, patienceMs, change),
      });
    } finally {
      clearTimeout(timer);
      await recorder.flush();
    }
  } finally {
    await lease.release();
  }
}

/** The reason of a run's signal when the run took too long, rather than was interrupted. */
export class RunTimeout extends Error {}
