import { createHash } from "node:crypto";

/** graphile-worker's limit. */
const MAX_TASK_CHARS = 128;

/** A host's jobs are a task of their own, which only its processes know. */
export function taskOf(host: string): string {
  const task = `run:${host}`;

  return task.length <= MAX_TASK_CHARS ? task : createHash("sha256").update(task).digest("hex");
}

/** The job's key, so that it waits only once, and its flag, so that a host can pass it over. */
export function keyOf(host: string, agent: string): string {
  return `${host}/${agent}`;
}

/** All that is read from a job. One that names no agent is refused like any unknown name. */
export function agentOf(payload: unknown): string {
  const agent = (payload as { agent?: unknown } | null)?.agent;

  return typeof agent === "string" && agent !== "" ? agent : "a job with no agent";
}
