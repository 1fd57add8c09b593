import { type Capability, parseArguments } from "@watch/capabilities";
import { nextSlot } from "../../agenda/schedule.js";
import type { Agent, Schedule, ScriptProbe } from "../../project/agent.js";
import { DAY_MS, SECOND_MS } from "../../util/clock.js";
import { isoTime } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import { RUN_KINDS } from "../kind.js";
import { runScriptCheck } from "../look/script-check.js";
import type { ToolContext } from "../toolbox/context.js";
import type { Toolbox } from "../toolbox/toolbox.js";
import { withUnrecordedRun } from "../toolbox/unrecorded-run.js";
import { describeReplay, type PastLook } from "./describe-replay.js";

/** The reads that can be asked about an earlier time. */
export const REPLAYABLE = ["logs", "log_entries", "series"];

const REPLAY_SPAN_MS = 7 * DAY_MS;

/** When every slot would take longer than this, some are left out. */
const PATIENCE_MS = 20 * SECOND_MS;

/** The first looks are slow, and say little of the rest. */
const WARM_UP_LOOKS = 10;

/** Makes Lua's own clock the replay's. It stays on the probe's first line. */
const SET_LUA_CLOCK =
  "do local time, date = os.time, os.date " +
  "os.time = function(at) return at and time(at) or watch.now() end " +
  "os.date = function(format, at) return date(format, at or watch.now()) end end ";

interface Window {
  previousAt: number;
  at: number;
}

/** The same functions, as they would have answered at `window.at`. */
function inThePast(toolbox: Toolbox, window: Window): Toolbox {
  const capabilities = toolbox.capabilities
    .filter(({ name, effect }) => effect === "note" || REPLAYABLE.includes(name))
    .map((capability): Capability => {
      const handler: Capability["handler"] = (args, context) => {
        const since = args.since === "last_run" ? isoTime(window.previousAt) : args.since;

        return capability.handler(
          { ...args, since, until: isoTime(window.at), rotated: true },
          context,
        );
      };

      return capability.name.startsWith("log") ? { ...capability, handler } : capability;
    });

  return { ...toolbox, capabilities };
}

/** Before the logs begin, every "nothing was logged" would read as a fault. */
async function startOfLogs(run: ActiveRun, toolbox: Toolbox, globs: string[]): Promise<number> {
  const earliest = run.now() - REPLAY_SPAN_MS;
  const logs = toolbox.capabilities.find(({ name }) => name === "logs");

  if (!logs || globs.length === 0) {
    return earliest;
  }

  const request = { glob: globs, since: isoTime(earliest), rotated: true, measure: true };
  const call = { signal: run.signal, onLook() {} };
  const read = (await logs.handler(parseArguments(logs, [request]), call)) as {
    buckets: { at: number }[];
  };

  return Math.max(earliest, read.buckets[0]?.at ?? run.now());
}

/** What one look raised, or counted against a run's limits. Baselines stay. */
function forgetLook({ results }: ActiveRun): void {
  results.sightings.clear();
  results.reports.length = 0;

  for (const { points } of results.series?.observed.values() ?? []) {
    points.length = 0;
  }
}

/** Runs a probe at its slots of the last 7 days, and says when it would have fired. */
export function replay(
  context: ToolContext,
  agent: Agent,
  { globs, signal }: { globs: string[]; signal: AbortSignal },
): Promise<string> {
  const end = context.clock.now();
  const window: Window = { previousAt: end, at: end };
  const past = { ...context, clock: { ...context.clock, now: () => window.at } };
  const schedule = agent.schedule as Schedule;
  const written = agent.probe as ScriptProbe;
  const probe = { ...written, code: SET_LUA_CLOCK + written.code };

  return withUnrecordedRun(
    past,
    { agent, signal, kind: RUN_KINDS.scheduled },
    async (run, toolbox) => {
      const start = await startOfLogs(run, toolbox, globs);
      const pastToolbox = inThePast(toolbox, window);
      const began = performance.now();
      const looks: PastLook[] = [];
      let state: unknown;
      let hasSkipped = false;

      run.emit = () => {};
      Object.assign(window, { previousAt: start, at: nextSlot(schedule, start) });

      while (window.at <= end) {
        signal.throwIfAborted();
        forgetLook(run);

        const { error } = await runScriptCheck(run, pastToolbox, probe, state);
        const titles = [...run.results.sightings.values()].map(({ title }) => title);

        state = run.results.checkpoint.probeState;
        looks.push({ at: window.at, titles, hasFailed: error !== undefined });

        // Spreads the time that is left evenly over the days that are left.
        const spentMs = performance.now() - began;
        const looksLeft = Math.max(1, ((PATIENCE_MS - spentMs) * looks.length) / spentMs);
        const due = nextSlot(schedule, window.at);
        const affordable =
          looks.length < WARM_UP_LOOKS ? due : window.at + (end - window.at) / looksLeft;

        hasSkipped ||= affordable > due;
        Object.assign(window, { previousAt: window.at, at: Math.max(due, Math.round(affordable)) });
      }

      return describeReplay(looks, { hasSkipped, timezone: run.project.settings.timezone });
    },
  );
}
