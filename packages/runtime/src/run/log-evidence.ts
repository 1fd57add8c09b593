import type { Capability } from "@watch/capabilities";
import type { RunFinding } from "../contracts/run.js";
import type { Sighting } from "../records/findings/finding.js";

interface LogGroup {
  key: string;
  level: string;
  template: string;
  sample: string;
  first_at?: string;
  last_at?: string;
}

/** What a run's scripts have read, from which to tell when the cause of a finding was logged. */
export class LogEvidence {
  readonly #groups: (LogGroup & { isNew: boolean })[] = [];
  #hasReadMore = false;

  note({ name, effect }: Capability, { since }: { since?: unknown }, value: unknown): void {
    if (name === "logs") {
      for (const group of (value as { groups?: LogGroup[] }).groups ?? []) {
        this.#groups.push({ ...group, isNew: since === "last_run" });
      }
    } else if (effect !== "note") {
      this.#hasReadMore = true;
    }
  }

  /** By the groups that it quotes, or by all errors if nothing but logs was read. */
  timesOf({ key, title, detail }: RunFinding): Sighting["logged"] {
    const text = [key, title, detail].join("\n");

    const quoted = this.#groups.filter((group) =>
      [group.key, group.template, group.sample].some((part) => part && text.includes(part)),
    );
    const errors = this.#groups.filter(({ level }) => level === "error" || level === "fatal");
    const groups = quoted.length > 0 || this.#hasReadMore ? quoted : errors;

    const times = groups.flatMap(({ first_at = "", last_at = "" }) =>
      [first_at, last_at].map(Date.parse),
    );
    const isNew = groups.every((group) => group.isNew);

    if (times.length > 0 && times.every(Number.isFinite)) {
      return { firstAt: Math.min(...times), lastAt: Math.max(...times), isReread: !isNew };
    }

    // Entries with no times were logged since the last look, if they are new.
    return groups.length > 0 && isNew ? {} : undefined;
  }
}
