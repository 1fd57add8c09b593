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
  /** Whether that was a model, which cannot be relied on to give a problem the same key twice. */
  inventsKeys(): boolean;
}

function plainTitle(title: string): string {
  return title.toLowerCase().replace(/[.!]+$/, "");
}

/** A new key with the title of an earlier finding, or of the probe's, means that finding. */
function establishedKey({ run, known }: NoteContext, key: string, title: string): string {
  const { sightings } = run.results;

  if (sightings.has(key) || known.some((finding) => finding.key === key)) {
    return key;
  }

  // Two keys that the model gives in one run are two problems.
  const candidates = [
    ...[...sightings.values()].filter(({ source }) => source === "probe"),
    ...known
      .filter((finding) => finding.source === "model" && !sightings.has(finding.key))
      .sort((left, right) => right.lastSeenAt - left.lastSeenAt),
  ];

  return candidates.find((finding) => plainTitle(finding.title) === plainTitle(title))?.key ?? key;
}

function createFinding(context: NoteContext): Capability {
  const { run, source, inventsKeys } = context;
  const keysInUse = new Map<string, string>();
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
    handler({ severity, detail, ...args }) {
      const title = shorten(oneLine(clean(args.title)), MAX_TITLE_CHARS);
      const givenKey = oneLine(clean(args.key));
      const key = inventsKeys()
        ? (keysInUse.get(givenKey) ?? establishedKey(context, givenKey, title))
        : givenKey;

      keysInUse.set(givenKey, key);

      if (results.sightings.size >= MAX_FINDINGS_PER_RUN && !results.sightings.has(key)) {
        throw new CapabilityError(
          "too_large",
          `a run raises at most ${MAX_FINDINGS_PER_RUN} findings`,
        );
      }

      const finding = { key, severity, title, detail: shorten(clean(detail), MAX_DETAIL_CHARS) };

      results.sight({ ...finding, source: source(), logged: results.logEvidence.timesOf(finding) });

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
