import { basename } from "node:path";
import type { CheckedKeys } from "@watch/checks";
import type { ScriptProbe } from "../../project/agent.js";
import { toText } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import type { Work } from "../results.js";
import { describeError, runScript, type ScriptOutcome } from "../toolbox/script.js";
import type { Toolbox } from "../toolbox/toolbox.js";

const MAX_STATE_BYTES = 64 * 1024;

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

/** A Lua probe is one check, whose look is complete if it ends well and every source could be read. */
export async function runScriptCheck(
  run: ActiveRun,
  toolbox: Toolbox,
  probe: ScriptProbe,
  savedState: unknown,
): Promise<Work & { looks: CheckedKeys[] }> {
  const { results, project } = run;
  const { logs, extraRoots } = project.settings;
  const args = { logs: logs === "off" ? [] : logs, extra_roots: extraRoots, ...probe.args };

  const outcome = await runScript(run, toolbox, {
    author: "probe",
    code: `${OPENING}${probe.code}\n${CLOSING}`,
    label: `-- ${basename(probe.path)}`,
    globals: { args, state: savedState ?? {} },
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

  const gaps = results.isBlind ? [{ kind: "failed" as const }] : [];

  return {
    looks: [{ id: "probe", keys: ["*"], gaps }],
    report: toText(report),
    error: problem && `The probe ${basename(probe.path)} failed: ${problem}`,
  };
}
