import type { TimelineEvent } from "../sighting.js";
import type { Logs } from "./read-logs.js";
import { epochOf } from "./sight-error.js";

/** What a server says when it comes up. A worker that is replaced in the course of things is no restart. */
const STARTED =
  /^(Starting gunicorn|Handling signal: hup|Application startup complete|Puma starting|Started \w+Application in|(Server |App )?(is )?(listening|running) (on|at))|\bready (to (accept|handle)|for) connections/i;

/** A container's or a unit's log bears its name. A file's does not. */
function writerOf(path: string): string {
  return /^(?:docker|journal):(.+)/.exec(path)?.[1] ?? `The program that writes ${path}`;
}

/** The latest start that each log tells of. */
export function restartsIn({ groups }: Logs): TimelineEvent[] {
  const starts = groups
    .filter(({ request, last_at, template }) => !request && last_at && STARTED.test(template))
    .map(({ path, last_at }) => ({ path, at: epochOf(last_at) ?? 0 }))
    .sort((left, right) => left.at - right.at);

  return [...new Map(starts.map(({ path, at }) => [path, at]))].map(([path, at]) => ({
    kind: "restart",
    title: `${writerOf(path)} started`,
    at,
  }));
}
