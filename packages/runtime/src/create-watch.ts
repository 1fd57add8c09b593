import { pause, resume } from "./agenda/pauses.js";
import { stopScheduler } from "./agenda/scheduler-lease.js";
import { addCheck } from "./commands/add-check.js";
import { approve } from "./commands/approve.js";
import { ask } from "./commands/ask.js";
import { checkPlan } from "./commands/check-plan.js";
import { ackIncident, snoozeIncident } from "./commands/incidents.js";
import { serveProject } from "./commands/mcp/serve-project.js";
import { quiet, quietDuring } from "./commands/quiet.js";
import { rateByOwner } from "./commands/rate.js";
import { checkAgent, runAgent, runOwnersScript } from "./commands/run-now.js";
import { snooze } from "./commands/snooze.js";
import type { Run } from "./contracts/run.js";
import type { Watch, WatchOptions } from "./contracts/watch.js";
import { retireHost } from "./daemon/fleet/retire.js";
import { Lifetime } from "./daemon/lifetime.js";
import { runDue } from "./daemon/run-due.js";
import { announceOpenFailure } from "./daemon/store-outage.js";
import { drainOutbox } from "./messages/drain.js";
import { readCosts } from "./queries/costs.js";
import { listFindings } from "./queries/findings.js";
import { listRuns, showRun, timelineOf } from "./queries/history.js";
import { listDeploys, listIncidents, showIncident } from "./queries/incidents.js";
import { readPortfolio } from "./queries/portfolio.js";
import { readStatus } from "./queries/status.js";
import { checkIn } from "./records/jobs.js";
import { listMemory, restoreMemory } from "./records/memory/memory.js";
import { memoryOwner } from "./records/memory/owner.js";
import { resendUndelivered } from "./records/paging/resend.js";
import { expirePlans, reject } from "./records/plans/decide.js";
import { readSignalHistory, readSignals } from "./records/series/read.js";
import { openRuntime } from "./run/open-runtime.js";
import { recoverRuns } from "./run/recover.js";

/** Loads a project and opens its store. Nothing runs until it is asked to. */
export async function createWatch(options: WatchOptions = {}): Promise<Watch> {
  const runtime = await openRuntime(options).catch((error) =>
    options.unattended ? announceOpenFailure(options, error) : Promise.reject(error),
  );
  const lifetime = new Lifetime(runtime, options.unattended);
  const { store } = runtime;

  async function deliver(signal: AbortSignal | undefined): Promise<void> {
    if (!signal?.aborted) {
      await resendUndelivered(runtime);
      await drainOutbox(runtime, { eager: true, signal });
    }
  }

  /** For work that gives a run's id: delivers what it queued, then gives the run. */
  function conclude(work: () => Promise<string>, signal?: AbortSignal): Promise<Run> {
    return lifetime.during(async () => {
      const id = await work();

      await deliver(signal);

      return showRun(store, id);
    });
  }

  /** Whoever looks sees the files as they are, no dead run as running, and no stale plan as pending. */
  function view<Result>(read: () => Promise<Result>): Promise<Result> {
    return lifetime.during(async () => {
      runtime.refresh();
      await recoverRuns(runtime);
      await expirePlans(runtime);

      return read();
    });
  }

  return {
    run: (agent = "health", { signal } = {}) =>
      conclude(() => runAgent(runtime, agent, signal), signal),
    addCheck: (name, wish, { signal } = {}) =>
      conclude(() => addCheck(runtime, name, wish, { signal }), signal),
    ask: (task, { incident, signal } = {}) =>
      conclude(() => ask(runtime, task, { incident, signal }), signal),
    check: (agent, { signal } = {}) => lifetime.during(() => checkAgent(runtime, agent, signal)),

    lua: (code, { signal } = {}) =>
      lifetime.during(async () => {
        const { ok, value, output, error } = await runOwnersScript(runtime, code, signal);

        await deliver(signal);

        return { ok, value, output, error };
      }),

    approve: (runId, decision = {}) =>
      conclude(() => approve(runtime, runId, decision), decision.signal),
    checkPlan: (runId) => view(() => checkPlan(runtime, runId)),
    reject: (runId, decision = {}) =>
      view(async () => showRun(store, await reject(runtime, runId, decision))),
    rate: (runId, outcome, note) =>
      view(async () => showRun(store, await rateByOwner(runtime, runId, outcome, note))),
    snooze: (request) => lifetime.during(async () => snooze(runtime, request)),
    ack: (id, responder) => lifetime.during(() => ackIncident(runtime, id, responder)),
    snoozeIncident: (id, duration, responder) =>
      lifetime.during(async () => snoozeIncident(runtime, id, duration, responder)),
    quiet: (duration, responder) =>
      lifetime.during(async () => quiet(runtime, duration, responder)),
    quietDuring: (work) => lifetime.during(() => quietDuring(runtime, work)),
    checkIn: (job, news) => lifetime.during(() => checkIn(runtime, job, news)),
    pause: (agent) => lifetime.during(() => pause(runtime, agent)),
    resume: (agent) => lifetime.during(() => resume(runtime, agent)),
    retireHost: (host) => lifetime.during(() => retireHost(runtime, host)),

    status: ({ recentRuns } = {}) => view(() => readStatus(runtime, recentRuns)),
    runs: (query) => view(() => listRuns(runtime, query)),
    show: (runId) => view(() => showRun(store, runId)),
    timeline: (runId, skip) => lifetime.during(() => timelineOf(store, runId, skip)),
    incidents: (query) => lifetime.during(() => listIncidents(runtime, query)),
    incident: (id) => lifetime.during(() => showIncident(runtime, id)),
    deploys: (query) => lifetime.during(() => listDeploys(runtime, query)),
    findings: (query) => lifetime.during(() => listFindings(store, query)),
    signals: (query) => lifetime.during(() => readSignals(store, query)),
    signalHistory: (name, query) =>
      lifetime.during(() =>
        readSignalHistory(
          store,
          name,
          runtime.clock.now(),
          query,
          runtime.project().settings.timezone,
        ),
      ),
    costs: ({ days } = {}) => view(() => readCosts(runtime, days)),
    portfolio: () => view(() => readPortfolio(runtime)),
    memory: (agent) => view(() => listMemory(runtime, memoryOwner(runtime, agent))),
    restoreMemory: (agent, version) =>
      view(() => restoreMemory(runtime, memoryOwner(runtime, agent), version)),

    importRuns: (dir) =>
      lifetime.during(async () =>
        (await import("./commands/import/import-runs.js")).importRuns(runtime, dir),
      ),
    serveMcp: (serving = {}) => lifetime.during(() => serveProject(runtime, serving)),

    on(listener) {
      runtime.listeners.add(listener);

      return () => runtime.listeners.delete(listener);
    },

    start: (how) => lifetime.startScheduler(how),

    runDue: ({ signal } = {}) =>
      lifetime.unattended(async () => {
        const ids = await runDue(runtime, signal);

        return Promise.all(ids.map((id) => showRun(store, id)));
      }),

    stop: () => lifetime.during(() => stopScheduler(runtime)),
    close: ({ graceMs } = {}) => lifetime.close(graceMs),
  };
}
