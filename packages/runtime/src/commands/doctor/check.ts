export const AREAS = [
  "settings",
  "agents",
  "model",
  "price",
  "channels",
  "roots",
  "databases",
  "store",
  "heartbeat",
  "scheduler",
] as const;

/** One thing that was looked at. Its texts are masked. */
export interface Check {
  area: (typeof AREAS)[number];
  /** `warning` works, yet is unlikely to be what the owner wants. `skipped` could not be checked. */
  status: "ok" | "warning" | "failed" | "skipped";
  message: string;
  /** Null when the status is `ok`. */
  remedy: string | null;
}

export type Result = Omit<Check, "area">;

export function ok(message: string): Result {
  return { status: "ok", message, remedy: null };
}

export function warning(message: string, remedy: string): Result {
  return { status: "warning", message, remedy };
}

export function failed(message: string, remedy: string): Result {
  return { status: "failed", message, remedy };
}

export function skipped(obstacle: "settings" | "model" | "store"): Result {
  return { status: "skipped", message: "Not checked.", remedy: `Put the ${obstacle} right first.` };
}
