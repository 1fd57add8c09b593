import type { Decision } from "./types.js";

export type Ruling = Pick<Decision, "code" | "reason">;

export const MANUAL: Ruling = { code: "manual", reason: "manual: outside the portfolio" };
export const NOT_DUE: Ruling = { code: "not_due", reason: "not due yet" };

export function admitted(reason: string): Ruling {
  return { code: "admitted", reason };
}
