import { type Capability, CapabilityError, defineCapability } from "@watch/capabilities";
import { z } from "zod";
import type { FindingSource, TrackedFinding } from "../../records/findings/finding.js";
import { oneLine, shorten, toText } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";

const MAX_FINDINGS_PER_RUN = 100;
const MAX_KEY_CHARS = 200;
export const MAX_TITLE_CHARS = 200;
export const MAX_DETAIL_CHARS = 4000;

const findingKey = z.union([z.string().trim().min(1).max(MAX_KEY_CHARS), z.number()]);

export interface NoteContext {
  run: ActiveRun;
  /** The agent's findings from earlier runs. */
  known: readonly TrackedFinding[];
  /** Who wrote the script that is running. */
  source(): FindingSource;
}

function createFinding({ run, source }: NoteContext): Capability {
  const { results, project } = run;
  const clean = (text: unknown): string => project.mask.apply(toText(text));

  return defineCapability({
    name: "finding",
    description: 'Reports a problem. severity is "minor" or "major"; reuse an open one\'s key.',
    args: z.object({
      key: findingKey,
      title: z.string().trim().min(1),
      severity: z
        .string()
        .toLowerCase()
        .pipe(z.enum(["minor", "major"])),
      detail: z.unknown().optional(),
    }),
    effect: "note",
    handler({ title, severity, detail, ...args }) {
      const key = oneLine(clean(args.key));

      if (results.sightings.size >= MAX_FINDINGS_PER_RUN && !results.sightings.has(key)) {
        throw new CapabilityError(
          "too_large",
          `a run raises at most ${MAX_FINDINGS_PER_RUN} findings`,
        );
      }

      results.sight({
        key,
        severity,
        title: shorten(oneLine(clean(title)), MAX_TITLE_CHARS),
        detail: shorten(clean(detail), MAX_DETAIL_CHARS),
        source: source(),
      });

      return `Finding ${key} noted.`;
    },
  });
}

function createResolve({ run, known, source }: NoteContext): Capability {
  const { results, project, agent } = run;

  return defineCapability({
    name: "resolve",
    description: "Closes an open finding of yours that you have seen to be over.",
    args: z.object({ key: findingKey, reason: z.string().default("") }),
    effect: "note",
    handler({ reason, ...args }) {
      const key = oneLine(toText(args.key));
      const stored = known.find((finding) => finding.key === key && finding.state !== "resolved");
      const owners = [stored?.source, results.sightings.get(key)?.source];

      if (owners.every((owner) => owner === undefined)) {
        throw new CapabilityError("not_found", `there is no open finding with the key ${key}`);
      }

      if (owners.includes("probe") && agent.probe && source() === "model") {
        throw new CapabilityError(
          "denied",
          `${key} is the probe's, and closes when the probe stops seeing it`,
        );
      }

      results.resolve(key, shorten(project.mask.apply(reason), MAX_TITLE_CHARS), source());

      return `Finding ${key} resolved.`;
    },
  });
}

function createAllClear({ run: { results }, source }: NoteContext): Capability {
  return defineCapability({
    name: "all_clear",
    description: "Says that you looked and nothing is wrong.",
    args: z.object({ note: z.unknown().optional() }),
    effect: "note",
    handler() {
      results.clearedBy.add(source());

      const unread = results.failedLooks.map((look) => look.source);

      if (unread.length > 0) {
        return `Noted, but the owner will be told that you could not read ${unread.join(", ")}.`;
      }

      return results.isBlind
        ? "Noted, but it counts only once you have read something."
        : "All clear noted.";
    },
  });
}

/** The functions with which a script says what it found. */
export function createNotes(context: NoteContext): Capability[] {
  return [createFinding(context), createResolve(context), createAllClear(context)];
}
