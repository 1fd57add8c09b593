import { basename } from "node:path";
import type { Probe } from "../../project/agent.js";
import { shorten, toText } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import type { ProbeResult } from "../results.js";
import { describeError, runScript, type ScriptOutcome } from "../toolbox/script.js";
import type { Toolbox } from "../toolbox/toolbox.js";

const MAX_STATE_BYTES = 64 * 1024;
const MAX_REPORT_CHARS = 16_000;

interface ProbeReturn {
  report?: unknown;
  state?: unknown;
}

/** Shares the probe's first line, so that errors carry its own line numbers. */
const OPENING = "local report = (function(...) ";
const CLOSING = "end)() return { report = report, state = state }";

/** An error quotes the line that failed, and the owner wrote neither of ours. */
function withoutWrapper(message: string): string {
  return message.replace(OPENING, "").replace(CLOSING, "(the end of the file)");
}

function problemOf({ error }: ScriptOutcome, state: unknown): string | undefined {
  if (error) {
    return describeError(error).replace(/^Error: /, "");
  }

  return Buffer.byteLength(toText(state)) > MAX_STATE_BYTES
    ? `its state is larger than ${MAX_STATE_BYTES} bytes`
    : undefined;
}

export async function runProbe(
  run: ActiveRun,
  toolbox: Toolbox,
  probe: Probe,
  savedState: unknown,
): Promise<ProbeResult> {
  const { results, project } = run;
  const { logs, extraRoots } = project.settings;

  const outcome = await runScript(run, toolbox, {
    author: "probe",
    code: `${OPENING}${probe.code}\n${CLOSING}`,
    label: `-- ${basename(probe.path)}`,
    globals: { args: { logs, extra_roots: extraRoots, ...probe.args }, state: savedState ?? {} },
    shown: (value) => (value as ProbeReturn).report,
    shownError: withoutWrapper,
  });

  const { report, state } = (outcome.value ?? {}) as ProbeReturn;
  const problem = problemOf(outcome, state);

  if (problem) {
    results.look({ source: "probe", failure: problem });
  } else {
    results.checkpoint.probeState = state;
  }

  return {
    report: shorten(toText(report), MAX_REPORT_CHARS),
    error: problem && `The probe ${basename(probe.path)} failed: ${problem}`,
    checkpoint: { ...results.checkpoint },
    failedSources: results.failedLooks.map(({ source }) => source),
  };
}
