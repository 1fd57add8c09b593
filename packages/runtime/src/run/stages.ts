import { openToolbox, type Toolbox } from "../lua/toolbox.js";
import type { ActiveRun } from "./active-run.js";
import type { Course } from "./course.js";
import { fund } from "./fund.js";
import { modelsFor } from "./models.js";
import { runProbe } from "./probe.js";
import { type Recollection, recollect } from "./recollect.js";
import { askModel } from "./think.js";
import { verify } from "./verify.js";
import { reasonToSleep } from "./wake.js";

/** Opens the run's functions for as long as `work` takes. */
export async function withToolbox(
  run: ActiveRun,
  recollection: Recollection,
  work: (toolbox: Toolbox) => Promise<void>,
): Promise<void> {
  const toolbox = await openToolbox(run, recollection);

  try {
    await work(toolbox);
  } finally {
    await toolbox.close();
  }
}

async function probe(
  run: ActiveRun,
  course: Course,
  toolbox: Toolbox,
  { bookmark }: Recollection,
): Promise<void> {
  if (run.agent.probe && !run.resume) {
    course.probe = await runProbe(run, toolbox, run.agent.probe, bookmark.probeState);
    run.signal.throwIfAborted();
  }
}

async function probeAndThink(
  run: ActiveRun,
  course: Course,
  toolbox: Toolbox,
  recollection: Recollection,
): Promise<void> {
  const { runtime, agent, signal } = run;

  await probe(run, course, toolbox, recollection);

  course.skipped = agent.prompt ? reasonToSleep(run, course, recollection) : "no_prompt";

  if (course.skipped) {
    return;
  }

  const models = modelsFor(runtime, agent);

  if (models.length === 0) {
    course.skipped = "no_model";

    return;
  }

  course.allocation = await fund(run);

  if (course.allocation.admitted) {
    const reservedUsd = course.allocation.reserved_usd;

    course.thought = await askModel(run, course, { models, toolbox, recollection, reservedUsd });
    signal.throwIfAborted();
  }
}

/** With the power to act, a model may have changed things by means that we do not see. */
function mayHaveActed({ agent, notebook, resume }: ActiveRun, { thought }: Course): boolean {
  const couldAct = agent.authority === "act" || resume?.hasLiveTools === true;

  return notebook.hasActed || (couldAct && (thought?.turns ?? 0) > 0);
}

/** Only the probe can resolve its findings, so it keeps looking while the verifier passes. */
function awaitsProbe({ findings }: Recollection): boolean {
  return findings.some(
    ({ source, state, snoozedUntil }) =>
      source === "probe" && state !== "resolved" && snoozedUntil !== "forever",
  );
}

/** verify → probe → fund → think → verify. */
export async function investigate(run: ActiveRun, course: Course): Promise<void> {
  const recollection = await recollect(run);

  course.recollection = recollection;
  course.before ??= await verify(run, "before");

  if (course.before?.passed && awaitsProbe(recollection)) {
    await withToolbox(run, recollection, (toolbox) => probe(run, course, toolbox, recollection));
  }

  if (course.before?.passed || course.before?.error) {
    return;
  }

  await withToolbox(run, recollection, (toolbox) =>
    probeAndThink(run, course, toolbox, recollection),
  );

  if (mayHaveActed(run, course)) {
    course.after = await verify(run, "after");
  }
}
