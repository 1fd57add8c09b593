import { z } from "zod";
import type { Status } from "../../contracts/overview.js";
import type { RunOptions, WatchOptions } from "../../contracts/watch.js";
import { messageOf, WatchError } from "../../contracts/watch-error.js";
import { openProject } from "../../project/open-project.js";
import type { Project } from "../../project/project.js";
import { readStatus } from "../../queries/status.js";
import { type OpenRuntime, openRuntime } from "../../run/open-runtime.js";
import { defineState } from "../../state/state-table.js";
import { maskDeeply } from "../../util/masking.js";
import { AREAS, type Check, failed, type Result, skipped } from "./check.js";
import { checkChannels, checkDatabases } from "./connections.js";
import { checkLogs, checkSiteIsWatched } from "./coverage.js";
import { checkAgents, checkRoots, checkSettings, SETTINGS_REMEDY } from "./files.js";
import {
  checkHeartbeat,
  checkOutbox,
  checkScheduler,
  storeFailure,
  storeWorks,
} from "./liveness.js";
import { checkChoices, checkModel, checkPrices, type ModelSurvey, surveyModels } from "./models.js";
import { tryModel } from "./try-model.js";

export interface DiagnoseOptions
  extends Pick<WatchOptions, "dir" | "env" | "settings">,
    RunOptions {
  /** Calls each model once, in a run that is booked like any other. */
  spend?: boolean;
  /** Sends a test message on each channel. */
  send?: boolean;
}

/** `runtime` and `status` are absent when the store does not work. */
interface StoreVisit {
  result: Result;
  runtime?: OpenRuntime;
  status?: Status;
}

const testWrites = defineState("doctor", z.object({ at: z.number() }));

async function visitStore({ dir, env, settings }: DiagnoseOptions): Promise<StoreVisit> {
  let runtime: OpenRuntime | undefined;

  try {
    runtime = await openRuntime({ dir, env, settings });

    const { store, host, clock } = runtime;

    await testWrites.put(store, { host, name: "last" }, { at: clock.now() });

    return { runtime, result: storeWorks(runtime), status: await readStatus(runtime) };
  } catch (error) {
    await runtime?.dispose();

    return { result: storeFailure(error) };
  }
}

async function checkModels(
  project: Project,
  survey: ModelSurvey,
  { runtime }: StoreVisit,
  { spend, signal }: DiagnoseOptions,
): Promise<Result[]> {
  const results = checkChoices(survey);

  for (const { choice } of survey.models) {
    const result = checkModel(project, choice);

    if (!spend || result.status !== "ok" || signal?.aborted) {
      results.push(result);
    } else {
      // Money that cannot be booked is not spent.
      results.push(runtime ? await tryModel(runtime, choice, signal) : skipped("store"));
    }
  }

  return results;
}

async function examine(
  project: Project,
  visit: StoreVisit,
  options: DiagnoseOptions,
): Promise<Check[]> {
  const { send = false, signal = new AbortController().signal } = options;
  const { status } = visit;
  const survey = surveyModels(project);

  const examiners: Record<Check["area"], () => Result[] | Promise<Result[]>> = {
    settings: () => checkSettings(project),
    agents: () => [...checkAgents(project), ...checkSiteIsWatched(project)],
    model: () => checkModels(project, survey, visit, options),
    price: () => checkPrices(project, survey),
    channels: async () => [
      ...(await checkChannels(project, send, signal)),
      ...(status ? checkOutbox(status) : []),
    ],
    roots: async () => [
      ...checkRoots(project),
      ...(await checkLogs(project, visit.runtime, signal)),
    ],
    databases: () => checkDatabases(project, signal),
    store: () => [visit.result],
    heartbeat: () => [checkHeartbeat(project)],
    scheduler: () => (status ? checkScheduler(status) : [skipped("store")]),
  };

  const checks = AREAS.map(async (area) => {
    const results = await Promise.resolve()
      .then(examiners[area])
      .catch((error) => [failed(messageOf(error), "The check did not finish. Run it again.")]);

    return results.map((result) => ({ area, ...result }));
  });

  return maskDeeply(project.mask, (await Promise.all(checks)).flat());
}

/**
 * Checks that a project is fit to be left alone. Unlike `createWatch`, it answers when the settings
 * or the store do not load. It spends and sends nothing unless asked to.
 */
export async function diagnose(options: DiagnoseOptions = {}): Promise<Check[]> {
  let project: Project;

  try {
    project = openProject({ ...options, overrides: options.settings }).read();
  } catch (error) {
    if (!(error instanceof WatchError) || error.code !== "settings") {
      throw error;
    }

    return AREAS.map((area) => ({
      area,
      ...(area === "settings" ? failed(error.message, SETTINGS_REMEDY) : skipped("settings")),
    }));
  }

  const visit = await visitStore(options);

  try {
    return await examine(project, visit, options);
  } finally {
    await visit.runtime?.dispose();
  }
}
