import type { CheckSettings, Lead } from "@watch/checks";
import type { Tables } from "@watch/store";
import type { TrackedIncident } from "../../records/incidents/incident.js";
import { shorten } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";

const MAX_LINE_CHARS = 240;

/** What a briefing is about, and the means to gather it. */
export interface Subject {
  run: ActiveRun;
  tables: Tables;
  settings: Partial<CheckSettings>;
  /** Those that are new or asked about, the gravest first. */
  incidents: readonly TrackedIncident[];
  leads: readonly Lead[];
  /** The span of interest: from when the trouble began or the model last looked, until it ended. */
  since: number;
  until: number;
  /** Calls one of the agent's own reading functions. Gives nothing if that is switched off. */
  read<Result>(name: string, args: object): Promise<Result | undefined>;
  /** A time as the owner reads it. */
  timeOf(at: number): string;
}

export function linesOf(text: string): string[] {
  return text
    .split(/\r?\n/)
    .filter((line) => line.trim() !== "")
    .map((line) => shorten(line, MAX_LINE_CHARS));
}

export function indented(text: string, maxChars: number): string {
  return shorten(text.trim(), maxChars).replace(/^/gm, "  ");
}

/** Whether a read failed only because there is no such thing. */
export function isAbsence(error: unknown): boolean {
  return (error as { code?: string }).code === "not_found";
}
