import type { z } from "zod";
import type { Sample, Series } from "./series.js";
import type { CheckSettings } from "./settings.js";
import type { Lead, Sighting, TimelineEvent } from "./sighting.js";

/** What a check promises, in whole plain sentences. The manual's page of checks is made from it. */
export interface Declaration {
  /** `PostgreSQL`. */
  title: string;
  /** When it applies, and what the owner must provide. */
  needs: string;
  /** By key, what it raises. A `*` ends a key that goes on: `disk:*`. */
  raises: Readonly<Record<string, string>>;
}

/** What all the checks of one run have in common. */
export interface Sources {
  /** When the run began, in epoch milliseconds. */
  now: number;
  /** Fires at the time limit. Calls obey it by themselves. */
  signal: AbortSignal;
  settings: CheckSettings;
  series: Series;
  /** Whether a capability exists and is switched on. */
  has(capability: string): boolean;
  /** Calls a capability with named arguments. It rejects with the capability's own error. */
  call<Result>(capability: string, args?: object): Promise<Result>;
  /** Runs `read` once in a run, however many checks ask. The function itself is the key. */
  shared<Result>(read: (sources: Sources) => Promise<Result>): Promise<Result>;
}

export interface CheckContext<State = unknown> extends Sources {
  /** One of the check's `targets`, or empty if it has none. */
  target: string;
  /** What the last look at this target saved. Absent at first, and if it fails its schema. */
  state: State | undefined;
}

/** Something that a look could not see. */
export interface Gap {
  /**
   * - `failed`: it should have been readable. The run is `unable_to_check`.
   * - `denied`: a permission is lacking. The owner is told once.
   * - `skipped`: it is switched off or optional. Only the report says so.
   */
  kind: "failed" | "denied" | "skipped";
  /** What was not seen: `logs/app.log`, `Locks in shop`. */
  subject: string;
  reason: string;
  /** What the owner can do about it, as a sentence. */
  remedy?: string;
  /** The keys, written as in `raises`, that this look cannot call over. Default: all of them. */
  hides?: readonly string[];
}

/** What one look at one target came to. It is complete when it has no gaps. */
export interface Look<State = unknown> {
  sightings?: Sighting[];
  /** To be recorded. Those that the check gave to `series.observe` are recorded already. */
  samples?: Sample[];
  events?: TimelineEvent[];
  leads?: Lead[];
  gaps?: Gap[];
  /** JSON, for the next look. Default: the state stays as it was. */
  state?: State;
  /** A line of markdown for the report: `Memory: 41% used`. */
  summary?: string;
}

export interface Check<State = unknown> {
  /** It is stored with each finding, so it never changes. It has no colon. */
  id: string;
  declaration: Declaration;
  state?: z.ZodType<State>;
  /** Default: 60 s. */
  timeoutMs?: number;
  /** For a source that comes in numbers, such as URLs: each gets its own look, state and findings. */
  targets?(sources: Sources): readonly string[];
  /** Whether there is anything to look at. Default: yes. */
  applies?(context: CheckContext<State>): boolean | Promise<boolean>;
  /** If it throws or runs out of time, the look has one `failed` gap. */
  look(context: CheckContext<State>): Promise<Look<State>>;
}

/** Infers the type of the state from its schema. */
export function defineCheck<State = undefined>(check: Check<State>): Check<State> {
  return check;
}
