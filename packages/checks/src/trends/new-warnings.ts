import type { Group } from "@watch/logs";
import { z } from "zod";
import { type CheckContext, defineCheck, type Look } from "../check.js";
import { readHistory, readLogs } from "../logs/read-logs.js";
import { epochOf } from "../logs/sight-error.js";
import type { Lead } from "../sighting.js";
import { DAY_MS } from "../time.js";
import { READ_TIMEOUT_MS } from "./feed.js";
import { FROM_STRANGERS } from "./sight-lines.js";

const MAX_KNOWN = 1000;

/** A log whose warnings never repeat must not keep a model awake. */
const MAX_WAKES_PER_DAY = 12;

const stateSchema = z.object({
  /** The key of each kind, the latest seen first. */
  known: z.array(z.string()),
  wokeAt: z.array(z.number()),
});

type State = z.output<typeof stateSchema>;

function isOwnWarning({ level, request, template }: Group): boolean {
  return level === "warning" && !request && !FROM_STRANGERS.test(template);
}

async function look({ shared, state, now }: CheckContext<State>): Promise<Look<State>> {
  const warnings = (await shared(state ? readLogs : readHistory)).groups.filter(isOwnWarning);
  const wokeAt = (state?.wokeAt ?? []).filter((at) => Math.abs(now - at) < DAY_MS);
  const known = new Set([...warnings.map(({ key }) => key), ...(state?.known ?? [])]);

  // To a first look, all that is there is history.
  const leads = warnings
    .filter(({ key }) => state && wokeAt.length < MAX_WAKES_PER_DAY && !state.known.includes(key))
    .map(({ key, first_at }): Lead => ({ kind: "warning", key, at: epochOf(first_at) ?? now }));

  return {
    leads,
    state: {
      known: [...known].slice(0, MAX_KNOWN),
      wokeAt: leads.length > 0 ? [...wokeAt, now] : wokeAt,
    },
  };
}

export const newWarningsCheck = defineCheck({
  id: "warnings",
  declaration: {
    title: "New kinds of warning",
    needs: `It needs only the logs, and remembers the latest ${MAX_KNOWN} kinds of warning. A new kind raises nothing: it wakes the agent's model, at most ${MAX_WAKES_PER_DAY} times a day. Warnings that visitors cause, such as a 404 or a failed login, do not count.`,
    raises: {},
  },
  state: stateSchema,
  timeoutMs: READ_TIMEOUT_MS,
  applies: ({ settings }) => settings.logs !== "off",
  look,
});
