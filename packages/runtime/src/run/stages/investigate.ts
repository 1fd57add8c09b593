import { modelsFor } from "../../project/models.js";
import type { ActiveRun } from "../active-run.js";
import { look } from "../look/look.js";
import { loadPreviousState } from "../previous-state.js";
import type { PreviousState } from "../results.js";
import type { Runtime } from "../runtime.js";
import { type Toolbox, withToolbox } from "../toolbox/toolbox.js";
import { fund } from "./fund.js";
import { judgeLook } from "./judge.js";
import { askModel } from "./think.js";
import { verify } from "./verify.js";
import { wake } from "./wake.js";

async function lookAndThink(
  runtime: Runtime,
  run: ActiveRun,
  toolbox: Toolbox,
  previous: PreviousState,
): Promise<void> {
  const { agent, signal, results } = run;

  await look(runtime, run, toolbox, previous);
  await judgeLook(runtime, run, toolbox);

  if (agent.prompt) {
    await wake(runtime, run, previous);
  } else {
    results.skipped = "no_prompt";
  }

  if (results.skipped) {
    return;
  }

  const models = modelsFor(runtime, agent);

  if (models.length === 0) {
    results.skipped = "no_model";

    return;
  }

  results.allocation = await fund(runtime, run);

  if (results.allocation.admitted) {
    const reservedUsd = results.allocation.reserved_usd;

    results.thought = await askModel(runtime, run, { models, toolbox, previous, reservedUsd });
    signal.throwIfAborted();
  }
}

/** With the power to act, a model may have changed things by means that we do not see. */
function mayHaveActed({ agent, results, resume }: ActiveRun): boolean {
  const couldAct = agent.authority === "act" || resume?.hasLiveTools === true;

  return results.hasActed || (couldAct && (results.thought?.turns ?? 0) > 0);
}

/** Only the probe can resolve its findings, so it keeps looking while the verifier passes. */
function awaitsProbe({ findings }: PreviousState): boolean {
  return findings.some(
    ({ source, state, snoozedUntil }) =>
      source === "probe" && state !== "resolved" && snoozedUntil !== "forever",
  );
}

/** verify → look → fund → think → verify. */
export async function investigate(runtime: Runtime, run: ActiveRun): Promise<void> {
  const { results } = run;
  const previous = await loadPreviousState(runtime, run);

  results.previous = previous;
  results.noteLeads(previous.stats.leads ?? []);
  results.before ??= await verify(run, "before");

  if (results.before?.passed && awaitsProbe(previous)) {
    await withToolbox(runtime, run, previous, (toolbox) => look(runtime, run, toolbox, previous));
  }

  if (results.before?.passed || results.before?.error) {
    return;
  }

  await withToolbox(runtime, run, previous, (toolbox) =>
    lookAndThink(runtime, run, toolbox, previous),
  );

  if (mayHaveActed(run)) {
    results.after = await verify(run, "after");
  }
}
