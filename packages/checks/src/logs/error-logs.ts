import type { Group } from "@watch/logs";
import { z } from "zod";
import { type CheckContext, defineCheck, type Gap, type Look } from "../check.js";
import type { Sighting } from "../sighting.js";
import { counted, listed, quoted } from "../text.js";
import { chooseErrors, rememberErrors } from "./choose-errors.js";
import { failingRoutesSchema, followFailingRoutes, gapsForUntried } from "./failing-routes.js";
import { habitOf, habitsSchema, learnHabits, tellOnce } from "./habits.js";
import { type Logs, readLogs } from "./read-logs.js";
import { restartsIn } from "./restarts.js";
import { errorsIn, sightError, titleOf } from "./sight-error.js";
import { followFolders, followPlaces, gapsIn, sightMissingLogs } from "./unread.js";

/** A first look may have gigabytes to read. */
const TIMEOUT_MS = 10 * 60_000;
const MAX_LEFT_OVER_SHOWN = 30;

const times = z.record(z.string(), z.number());
const stateSchema = z.object({
  errors: times,
  places: times.default({}),
  folders: times.default({}),
  failing: failingRoutesSchema.default({}),
  habits: habitsSchema.optional(),
});

type State = z.output<typeof stateSchema>;

/** The errors that got no finding of their own. One that has one already is not over. */
function sightLeftOver(groups: readonly Group[]): { sightings: Sighting[]; gaps: Gap[] } {
  if (groups.length === 0) {
    return { sightings: [], gaps: [] };
  }

  const title = `${counted(groups.length, "further kind")} of error in the logs`;
  const lines = groups
    .slice(0, MAX_LEFT_OVER_SHOWN)
    .map((group) => `${group.count} × ${titleOf(group)}`);
  const hides = groups.map(({ key }) => `log:${key}`);

  return {
    sightings: [{ key: "log:more", severity: "minor", title, detail: lines.join("\n") }],
    gaps: [{ kind: "skipped", subject: title, reason: "too many for a finding each", hides }],
  };
}

function sightLostEntries({ gaps }: Logs): Sighting[] {
  return gaps.slice(0, 1).map(({ path }) => ({
    key: "log:gap",
    severity: "minor",
    title: `Part of ${path} was never read`,
    detail: gaps.map((gap) => `${gap.path}: ${gap.reason}`).join("\n"),
    facts: { cause: "separate", kind: "event" },
  }));
}

function summarise({ files, entries }: Logs, errors: readonly Group[]): string | undefined {
  const total = errors.reduce((sum, { count }) => sum + count, 0);
  const among = counted(entries, "new entry", "new entries");

  return files.length > 0
    ? `Logs: ${counted(total, "error")} among ${among}, in ${listed(files.map(quoted), 8)}`
    : undefined;
}

async function look(context: CheckContext<State>): Promise<Look<State>> {
  const { shared, settings, state, now } = context;

  if (settings.logs === "off") {
    return { gaps: [{ kind: "skipped", subject: "Logs", reason: "there are none, by logs: off" }] };
  }

  const logs = await shared(readLogs);
  const places = followPlaces(logs, settings, state?.places ?? {}, now);
  const folders = followFolders(logs, state?.folders ?? {}, now);

  const errors = errorsIn(logs);
  const habits = await learnHabits(state?.habits, logs, context);
  const news = errors.filter((group) => habitOf(group, logs, habits) === undefined);
  const notices = errors.flatMap((group) => {
    const habit = habitOf(group, logs, habits);

    // Failed requests are one habit, which the finding on any route has told of.
    const raisedAt = state?.errors[group.key] ?? (state && group.request ? 0 : now);

    return habit ? tellOnce(habit, sightError(group, logs, context), habits, now - raisedAt) : [];
  });

  const chosen = chooseErrors(news, state?.errors ?? {});
  const leftOver = sightLeftOver(news.filter((group) => !chosen.has(group)));
  const failing = followFailingRoutes(state?.failing ?? {}, chosen, logs, now);

  return {
    sightings: [
      ...[...chosen].map((group) => sightError(group, logs, context)),
      ...notices,
      ...leftOver.sightings,
      ...sightLostEntries(logs),
      ...sightMissingLogs(logs, settings, places),
    ],
    events: restartsIn(logs),
    gaps: [
      ...gapsIn(logs, settings, { places, folders }, now),
      ...leftOver.gaps,
      ...gapsForUntried(failing, now),
    ],
    state: {
      errors: rememberErrors(state?.errors ?? {}, chosen, now),
      places,
      folders,
      failing,
      habits,
    },
    summary: summarise(logs, errors),
  };
}

export const errorLogsCheck = defineCheck({
  id: "logs",
  declaration: {
    title: "Logs",
    needs:
      "It reads what `logs` names. By default it searches the application's folder, `log`, `logs`, `storage/logs`, `var/log`, `var/logs`, `tmp/logs` and `extra_roots`. If it finds no log, or a folder loses its logs, the run is `unable_to_check`; `logs: off` says that there are none.",
    raises: {
      "log:*":
        "Each kind of error is a finding, but one that is habitual is told only once. A fatal one is major, and so is one that comes `error_burst` times in a look. Rails calls every unhandled exception fatal, so there only a burst is major, and its 404, `RoutingError`, is passed over.",
      "log:more":
        "A look raises up to 50 new kinds and 100 familiar ones, and this lists the rest.",
      "log:gap": "A log was emptied or replaced before all of it had been read.",
      "log:missing:*": "A file that `logs` names has never been there. This is told once.",
    },
  },
  state: stateSchema,
  timeoutMs: TIMEOUT_MS,
  look,
});
