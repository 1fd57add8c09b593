import { setMaxListeners } from "node:events";
import type { Check, CheckContext, Gap, Look, Sources } from "./check.js";
import { type Series, SeriesLog } from "./series.js";
import { type CheckSettings, DEFAULT_SETTINGS } from "./settings.js";
import { reasonOf } from "./text.js";

const DEFAULT_TIMEOUT_MS = 60_000;

/** Takes named arguments, and gives plain data or throws. */
export type CapabilityCall = (args: object, signal: AbortSignal) => unknown;

export interface RunOptions {
  /** The checks' only way to the outside, by name. */
  capabilities: Readonly<Record<string, CapabilityCall>>;
  settings?: Partial<CheckSettings>;
  /** By the id of each look, the `state` that it last gave. */
  states?: Readonly<Record<string, unknown>>;
  /** Default: series with no past. */
  series?: Series;
  /** Epoch milliseconds. */
  now?: number;
  signal?: AbortSignal;
}

export interface FinishedLook
  extends Required<Omit<Look, "summary" | "leads">>,
    Pick<Look, "summary" | "leads"> {
  /** The check's id, then any target: `disk`, `postgres:shop`. A finding belongs to this. */
  id: string;
  /** The keys that its check raises. */
  keys: string[];
}

class SwitchedOff extends Error {}

/** Gives the run's sources, as seen by a caller whose calls end with `signal`. */
function openSources(
  options: RunOptions,
  runSignal: AbortSignal,
): (signal: AbortSignal) => Sources {
  const { capabilities, now = Date.now(), series = new SeriesLog(now) } = options;
  const settings = { ...DEFAULT_SETTINGS, ...options.settings };
  const reads = new Map<unknown, Promise<unknown>>();

  const sourcesFor = (signal: AbortSignal): Sources => ({
    now,
    signal,
    settings,
    series,
    has: (name) => Object.hasOwn(capabilities, name),

    async call<Result>(name: string, args = {}) {
      const capability = capabilities[name];

      if (!capability) {
        throw new SwitchedOff(`${name} is switched off`);
      }

      return (await capability(args, signal)) as Result;
    },

    // One check's time limit must not cut short a read that others wait for.
    shared<Result>(read: (sources: Sources) => Promise<Result>) {
      reads.set(read, reads.get(read) ?? read(sourcesFor(runSignal)));

      return reads.get(read) as Promise<Result>;
    },
  });

  return sourcesFor;
}

/** Rejects at the time limit, or when `outer` fires, even if `work` ignores its signal. */
async function within<Result>(
  timeoutMs: number,
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const limit = new AbortController();
  const { signal } = limit;
  const timer = setTimeout(
    () => limit.abort(new Error(`it gave no answer within ${timeoutMs / 1000} s`)),
    timeoutMs,
  );

  // Not `AbortSignal.any`: Node keeps a combined signal that has a listener for ever, and the look with it.
  outer.addEventListener("abort", () => limit.abort(outer.reason), { once: true });

  try {
    return await new Promise((resolve, reject) => {
      outer.throwIfAborted();
      signal.addEventListener("abort", () => reject(signal.reason));
      work(signal).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
  }
}

async function lookIfApplies(check: Check, context: CheckContext): Promise<Look | undefined> {
  return ((await check.applies?.(context)) ?? true) ? check.look(context) : undefined;
}

function failedLook({ declaration }: Check, target: string, error: unknown): Look {
  const kind: Gap["kind"] = error instanceof SwitchedOff ? "skipped" : "failed";

  return {
    gaps: [{ kind, subject: `${declaration.title} ${target}`.trim(), reason: reasonOf(error) }],
  };
}

/** Runs the checks side by side, and gives a look for each target of each check that applies. */
export async function runChecks(
  checks: readonly Check[],
  options: RunOptions,
): Promise<FinishedLook[]> {
  const ended = new AbortController();
  const runSignal = AbortSignal.any([ended.signal, ...(options.signal ? [options.signal] : [])]);
  const sourcesFor = openSources(options, runSignal);

  setMaxListeners(0, runSignal);

  async function lookAt(check: Check, target: string): Promise<FinishedLook[]> {
    const id = target ? `${check.id}:${target}` : check.id;
    const state = check.state?.safeParse(options.states?.[id]).data;

    const look = await within(check.timeoutMs ?? DEFAULT_TIMEOUT_MS, runSignal, (signal) =>
      lookIfApplies(check, { ...sourcesFor(signal), target, state }),
    ).catch((error) => failedLook(check, target, error));

    if (!look) {
      return [];
    }

    const { sightings = [], samples = [], events = [], gaps = [], leads, summary } = look;

    const keys = Object.keys(check.declaration.raises);

    return [
      { id, keys, sightings, samples, events, gaps, leads, summary, state: look.state ?? state },
    ];
  }

  try {
    const looks = checks.flatMap((check) =>
      (check.targets?.(sourcesFor(runSignal)) ?? [""]).map((target) => lookAt(check, target)),
    );

    return (await Promise.all(looks)).flat();
  } finally {
    ended.abort();
  }
}
