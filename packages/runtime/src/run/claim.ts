import { randomUUID } from "node:crypto";
import type { NewRun, Tables } from "@watch/store";
import { WatchError } from "../contracts/watch-error.js";
import type { MessageContext } from "../messages/context.js";
import type { StoreContext } from "../state/context.js";
import { Lease } from "../state/lease.js";
import { persist } from "../state/persist.js";
import { NO_DETAILS, type StoredDetails } from "../state/run-record.js";
import { agentKeyOf, type StateKey } from "../state/state-table.js";
import { dayOf, timestampOf } from "../util/calendar.js";
import { MINUTE_MS } from "../util/clock.js";
import { digestOf } from "../util/text.js";
import type { ActiveRun, RunRequest } from "./active-run.js";
import { createRecorder } from "./recorder.js";
import { recoverRuns } from "./recover.js";
import { RunResults } from "./results.js";

/** Nobody waits at a terminal for a scheduled run, so it outwaits any outage of the store. */
const MANUAL_PATIENCE_MS = MINUTE_MS;

export class AgentBusyError extends WatchError {
  constructor(agent: string, runId: string) {
    super("refused", `${agent} is already running, as ${runId}.`);
  }
}

export function runLockOf({ host, name }: StateKey): StateKey {
  return { host, name: `run:${name}` };
}

/** `health_2027-03-28_071500.123456`. The fraction keeps one id from being another's prefix. */
function newRunId(agent: string, at: number, timezone: string): string {
  const milliseconds = String(Math.floor(at) % 1000).padStart(3, "0");

  return `${agent}_${timestampOf(at, timezone)}.${milliseconds}${randomUUID().slice(0, 3)}`;
}

function newRun(context: StoreContext, request: RunRequest, lock: StateKey): NewRun {
  const { agent } = request;
  const { timezone } = context.project().settings;
  const startedAt = context.clock.now();

  const details: StoredDetails = {
    ...NO_DETAILS,
    lock,
    question: request.question,
    late: request.late ?? false,
    approves: request.approves ?? null,
    goal_hash: agent.goal?.hash ?? null,
    prompt_hash: digestOf(agent.prompt),
  };

  return {
    id: newRunId(agent.name, startedAt, timezone),
    agent: agent.name,
    goal: agent.goal?.name ?? null,
    host: context.host,
    trigger: request.kind.trigger,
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
  context: MessageContext,
  request: RunRequest,
  work: (run: ActiveRun) => Promise<Result>,
): Promise<Result> {
  const { agent, kind } = request;
  const { trigger } = kind;
  const stateKey = agentKeyOf(agent, context.host);
  const lock = runLockOf(
    kind.isOneOff ? { ...stateKey, name: `${agent.name}:${randomUUID()}` } : stateKey,
  );
  const lease = new Lease(context.store, lock);

  await recoverRuns(context);

  try {
    const record = await context.store.transaction(async (tables) => {
      const run = await insertRun(tables, () => newRun(context, request, lock));
      const rival = await lease.take(tables, run.id);

      if (rival) {
        throw new AgentBusyError(agent.name, rival.purpose);
      }

      await request.onClaim?.(tables, run.id);

      return run;
    });

    const recorder = createRecorder(context, record);
    const patienceMs = kind.isUnattended ? Number.POSITIVE_INFINITY : MANUAL_PATIENCE_MS;
    const stops = [context.closed, lease.lost, request.signal ?? context.closed];
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(new RunTimeout()), agent.timeoutMs).unref();

    recorder.emit({ type: "run_started", trigger, late: request.late ?? false });

    // A channel that is half set up would otherwise fail in silence.
    for (const text of trigger === "manual" ? context.project().warnings : []) {
      recorder.emit({ type: "notice", text });
    }

    try {
      return await work({
        ...request,
        id: record.id,
        host: context.host,
        project: context.project(),
        stateKey,
        startedAt: record.startedAt,
        signal: AbortSignal.any([...stops, timeout.signal]),
        results: new RunResults(),
        now: () => context.clock.now(),
        emit: recorder.emit,
        persist: (change) => persist(context, patienceMs, change),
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
