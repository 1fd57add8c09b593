import { coverageOf, describeLooks, type FinishedLook, runChecks } from "@watch/checks";
import type { BuiltInProbe } from "../../project/agent.js";
import { splitHealthState } from "../../state/health-state.js";
import { cutMarkdown } from "../../util/markdown.js";
import type { ActiveRun } from "../active-run.js";
import type { PreviousState, Work } from "../results.js";
import type { ToolContext } from "../toolbox/context.js";
import { seriesOf } from "../toolbox/series.js";
import type { Toolbox } from "../toolbox/toolbox.js";
import { capabilitiesForChecks } from "./check-capabilities.js";
import { checkSettingsOf } from "./check-settings.js";
import { recordLook } from "./record-look.js";
import { runScriptCheck } from "./script-check.js";

const MAX_REPORT_CHARS = 16_000;

async function runBuiltIn(
  context: ToolContext,
  run: ActiveRun,
  toolbox: Toolbox,
  probe: BuiltInProbe,
  { checkpoint }: PreviousState,
): Promise<Work & { looks: FinishedLook[] }> {
  const { project, results, signal } = run;
  const states = checkpoint.checkStates ?? splitHealthState(checkpoint.probeState);

  const series = await seriesOf(context, run);

  const looks = await runChecks(probe.checks, {
    capabilities: capabilitiesForChecks(context, run, toolbox),
    settings: { ...(await checkSettingsOf(context.store, run)), ...probe.settings },
    states,
    series,
    now: run.now(),
    signal,
  });

  // Looks that were cut short say nothing of their sources.
  signal.throwIfAborted();

  for (const look of looks) {
    recordLook(run, look);
  }

  for (const sample of looks.flatMap(({ samples }) => samples)) {
    if (Number.isFinite(sample.value)) {
      series.observe(sample);
    }
  }

  results.checkpoint.probeState = undefined;
  results.checkpoint.checkStates = Object.fromEntries(looks.map(({ id, state }) => [id, state]));

  return {
    looks,
    report: project.mask.apply(describeLooks(looks)),
    summary: project.mask.apply(describeLooks(looks.map((one) => ({ ...one, sightings: [] })))),
  };
}

/** The look stage: runs the probe's checks, with no model, and adds what they saw to the results. */
export async function look(
  context: ToolContext,
  run: ActiveRun,
  toolbox: Toolbox,
  previous: PreviousState,
): Promise<void> {
  const { agent, results } = run;

  if (!agent.probe || run.resume) {
    return;
  }

  const { looks, report, summary, error } =
    "code" in agent.probe
      ? await runScriptCheck(run, toolbox, agent.probe, previous.checkpoint.probeState)
      : await runBuiltIn(context, run, toolbox, agent.probe, previous);

  results.probe = {
    coverage: (finding) => coverageOf(finding, looks),
    report: cutMarkdown(report, MAX_REPORT_CHARS),
    summary,
    error,
    checkpoint: { ...results.checkpoint },
    failedSources: results.failedLooks.map(({ source }) => source),
  };

  run.signal.throwIfAborted();
}
