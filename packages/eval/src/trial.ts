import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createWatch, type Run, type WatchEvent } from "@watch/runtime";
import { END, MINUTE_MS } from "./application.js";
import { calmHost } from "./calm-host.js";
import { type Claim, Inbox, type Received } from "./inbox.js";
import type { Stage } from "./stage.js";

const HEALTH_AGENT = new URL("../../runtime/assets/agents/health.md", import.meta.url);

const LOOK_EVERY_MINUTES = 5;

/** A fault begins midway between two looks, as it does on average. */
const MINUTES_BEFORE = 17.5;
const MINUTES_AFTER = 60;

/** The healthy applications have their harmless commits at this time. */
const HEALTHY_MINUTES_AGO = 90;

export type Mode = "scheduled" | "once";

export interface Contender {
  /** Keys of `watchd.yaml` that name the model and limit its run. */
  settings: Record<string, unknown>;
  budgetUsd: number;
  /** Holds the provider's key. */
  env: Record<string, string | undefined>;
  /** Only the scripted reader knows whether a briefing held the deciding evidence. */
  wasBriefed?(): boolean;
  close?(): Promise<void>;
}

/** All that the `health` agent did in one scenario. */
export interface Trial {
  runs: Run[];
  events: WatchEvent[];
  messages: Received[];
  claims: Claim[];
  /** What it asked of the application's site. */
  requests: string[];
  wasBriefed: boolean | undefined;
}

function agentFile(contender?: Contender): string {
  const bundled = readFileSync(HEALTH_AGENT, "utf8");

  return contender ? bundled.replace("---\n", `---\nbudget: ${contender.budgetUsd}\n`) : bundled;
}

function settingsFor({ app }: Stage): Record<string, unknown> {
  const names = Object.keys(app.stack.commands);
  const { host } = new URL(app.url);
  const builtIn = existsSync(join(app.dir, "package.json")) ? ["node:package"] : [];

  return {
    read_root: app.dir,
    timezone: "UTC",
    urls: [`${app.url}/`],
    commands: Object.fromEntries(names.map((name) => [name, ["cat", app.outputPathOf(name)]])),
    // Keeps out the real host's services and containers.
    introspect_allowlist: [...builtIn, ...names],
    fetch: { allow_hosts: [host], only_hosts: [host] },
  };
}

function lookTimesOf({ app, truth }: Stage, mode: Mode): number[] {
  const beganAt = app.ago(truth?.minutesAgo ?? HEALTHY_MINUTES_AGO);
  const length = (MINUTES_BEFORE + MINUTES_AFTER) / LOOK_EVERY_MINUTES + 1;
  const times = Array.from(
    { length },
    (_, index) => beganAt + (index * LOOK_EVERY_MINUTES - MINUTES_BEFORE) * MINUTE_MS,
  );

  return mode === "once" ? [END] : times.filter((time) => time <= END);
}

/** Runs in a new project, on a simulated clock. With no contender, the checks are alone. */
export async function runTrial(
  stage: Stage,
  mode: Mode,
  contender?: Contender,
  signal?: AbortSignal,
): Promise<Trial> {
  const dir = mkdtempSync(join(stage.root, "project-"));
  const times = lookTimesOf(stage, mode);
  const inbox = new Inbox();
  const events: WatchEvent[] = [];
  const runs: Run[] = [];
  let now = times[0] ?? END;

  mkdirSync(join(dir, "agents"));
  writeFileSync(join(dir, "agents/health.md"), agentFile(contender));

  const watch = await createWatch({
    dir,
    settings: { ...settingsFor(stage), ...contender?.settings },
    env: { PATH: process.env.PATH, ...contender?.env },
    capabilities: calmHost(stage.app.dir),
    clock: { now: () => now },
    reporters: [inbox],
    audit: (event) => void events.push(event),
  });

  try {
    for (now of times) {
      signal?.throwIfAborted();
      stage.app.advanceTo(now);
      runs.push(
        ...(mode === "once"
          ? [await watch.run("health", { signal })]
          : await watch.runDue({ signal })),
      );
      await inbox.read(watch, now);
    }
  } finally {
    await watch.close();
  }

  const { messages, claims } = inbox;

  return {
    runs,
    events,
    messages,
    claims,
    requests: stage.requests.splice(0),
    wasBriefed: contender?.wasBriefed?.(),
  };
}
