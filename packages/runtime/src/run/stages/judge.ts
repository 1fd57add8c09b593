import { statSync } from "node:fs";
import { join } from "node:path";
import { parseArguments } from "@watch/capabilities";
import {
  isWorse,
  type Origin,
  type Sighting,
  type TrackedFinding,
} from "../../records/findings/finding.js";
import { diagnose, messageLinesOf } from "../../records/incidents/diagnose.js";
import type { ChangedFile } from "../../records/origin/blame.js";
import { applicationFrames } from "../../records/origin/frames.js";
import { type CodeHistory, type Commit, findSuspects } from "../../records/origin/suspects.js";
import { saveUnsettled } from "../../records/series/unsettled.js";
import { recentlyDeployed } from "../../records/timeline.js";
import type { StoreContext } from "../../state/context.js";
import { SECOND_MS } from "../../util/clock.js";
import { type ActiveRun, assertStillRunning } from "../active-run.js";
import { recordFindings } from "../record-findings.js";
import { callCapability } from "../toolbox/call.js";
import type { Toolbox } from "../toolbox/toolbox.js";

const MAX_TRACED_SIGHTINGS = 10;
const MAX_COMMITS = 16;

/** A slow repository must not keep the owner waiting. */
const GIT_PATIENCE_MS = 10 * SECOND_MS;

function isNews({ key, severity }: Sighting, known: readonly TrackedFinding[]): boolean {
  const before = known.find((finding) => finding.key === key);

  return (
    !before || before.state === "resolved" || before.isExcused || isWorse(severity, before.severity)
  );
}

/** Reads git through the run's guarded functions. Without them, or without a repository, there is no history. */
async function openHistory(
  { store }: StoreContext,
  run: ActiveRun,
  { capabilities }: Toolbox,
): Promise<CodeHistory | undefined> {
  const signal = AbortSignal.any([run.signal, AbortSignal.timeout(GIT_PATIENCE_MS)]);
  const patches = new Map<string, Promise<{ files: ChangedFile[] } | undefined>>();

  async function call<Result>(name: string, args: object): Promise<Result | undefined> {
    const capability = capabilities.find((candidate) => candidate.name === name);

    // It is the host that asks, so a failure here is no blind spot of the run's.
    const outcome =
      capability &&
      (await callCapability(
        run,
        {
          ...capability,
          handler: (given, context) => capability.handler(given, { ...context, onLook() {} }),
        },
        { parsed: parseArguments(capability, [args]) },
        signal,
      ));

    return outcome?.ok ? (outcome.value as Result) : undefined;
  }

  const { commits } =
    (await call<{ commits?: Commit[] }>("git_changes", { commits: MAX_COMMITS })) ?? {};
  const justDeployed = run.results.events.flatMap(({ commits = [], at = run.startedAt }) =>
    commits.map((hash) => [hash, at] as const),
  );

  return (
    commits && {
      commits,
      deployedAt: new Map([...(await recentlyDeployed(store, run.startedAt)), ...justDeployed]),

      async filesOf(commit) {
        patches.set(commit, patches.get(commit) ?? call("git_diff", { commit }));

        return (await patches.get(commit))?.files ?? [];
      },
    }
  );
}

/** Gives each new error its place in the code, and the commits that may have caused it. */
async function traceOrigins(
  context: StoreContext,
  run: ActiveRun,
  toolbox: Toolbox,
  fresh: readonly Sighting[],
): Promise<void> {
  const { readRoot } = run.project.settings;
  let history: Promise<CodeHistory | undefined> | undefined;

  const isFile = (path: string): boolean => {
    try {
      return statSync(join(readRoot, path)).isFile();
    } catch {
      return false;
    }
  };

  const errors = fresh.filter((sighting) =>
    [undefined, "exception", "process_down"].includes(diagnose(sighting).cause),
  );

  for (const sighting of errors.slice(0, MAX_TRACED_SIGHTINGS)) {
    const { key, title, detail, facts } = sighting;
    const trace = facts?.trace ?? detail;

    // The newest entry may have been cut off where the log ended. The detail holds the first.
    const frames =
      [trace, detail]
        .map((text) => applicationFrames(text, isFile))
        .find(({ length }) => length > 0) ?? [];
    const [innermost] = frames;

    if (innermost || diagnose(sighting).cause === "exception") {
      history ??= openHistory(context, run, toolbox);

      const code = await history;
      const message = [title, ...messageLinesOf(trace)].join("\n");

      const origin: Origin = {
        place: innermost && `${innermost.path}:${innermost.line}`,
        suspects:
          code &&
          (await findSuspects({ message, frames, firstAt: facts?.firstAt ?? run.startedAt }, code)),
      };

      run.results.sightings.set(key, { ...sighting, origin });
    }
  }
}

/**
 * Follows the look. If a model may be asked next, news is stored first: the model then sees the
 * incident, and the owner hears of it even if the model never answers.
 */
export async function judgeLook(
  context: StoreContext,
  run: ActiveRun,
  toolbox: Toolbox,
): Promise<void> {
  const { results, agent } = run;
  const fresh = [...results.sightings.values()].filter(
    (sighting) => !sighting.once && isNews(sighting, results.findings),
  );

  await traceOrigins(context, run, toolbox, fresh);

  if (fresh.length > 0 && agent.prompt) {
    const names = new Set(fresh.flatMap(({ facts }) => facts?.series ?? []));
    const series = [...names].flatMap((name) => results.series?.observed.get(name) ?? []);

    results.recorded = await run.persist(async (tables) => {
      await assertStillRunning(tables, run);
      await saveUnsettled(tables, run.stateKey, series);

      return recordFindings(tables, run, { isFinal: false });
    });
  }
}
