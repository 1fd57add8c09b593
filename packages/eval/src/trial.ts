import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createWatch, type Run, type WatchEvent } from "@watch/runtime";
import { calmHost } from "./calm-host.js";
import type { Stage } from "./stage.js";

const HEALTH_AGENT = new URL("../../runtime/assets/agents/health.md", import.meta.url);

export interface Contender {
  /** Keys of `watchd.yaml` that name the model and limit its run. */
  settings: Record<string, unknown>;
  budgetUsd: number;
  /** Holds the provider's key. */
  env: Record<string, string | undefined>;
}

/** One run of the `health` agent, with all that it did. */
export interface Trial {
  run: Run;
  events: WatchEvent[];
  /** What it asked of the application's site. */
  requests: string[];
}

/** The bundled agent, and the site's address. Every scenario gets these same words. */
function agentFile({ app }: Stage, contender?: Contender): string {
  const bundled = readFileSync(HEALTH_AGENT, "utf8");
  const opening = contender ? `---\nbudget: ${contender.budgetUsd}\n` : "---\n";

  return `${bundled.replace("---\n", opening)}\nThe application's home page is ${app.url}/\n`;
}

function settingsFor({ app }: Stage): Record<string, unknown> {
  const commands = Object.entries(app.commands).map(([name, output]) => [
    name,
    ["printf", "%s", output],
  ]);

  const { host } = new URL(app.url);
  const builtIn = existsSync(join(app.dir, "package.json")) ? ["node:package"] : [];

  return {
    read_root: app.dir,
    timezone: "UTC",
    commands: Object.fromEntries(commands),
    // Keeps out the real host's services and containers.
    introspect_allowlist: [...builtIn, ...Object.keys(app.commands)],
    fetch: { allow_hosts: [host], only_hosts: [host] },
  };
}

/** Runs in a project of its own, so it is always a first look. With no contender, the probe is alone. */
export async function runTrial(
  stage: Stage,
  contender?: Contender,
  signal?: AbortSignal,
): Promise<Trial> {
  const dir = mkdtempSync(join(stage.root, "project-"));
  const events: WatchEvent[] = [];

  mkdirSync(join(dir, "agents"));
  writeFileSync(join(dir, "agents/health.md"), agentFile(stage, contender));

  const watch = await createWatch({
    dir,
    settings: { ...settingsFor(stage), ...contender?.settings },
    env: { PATH: process.env.PATH, ...contender?.env },
    capabilities: calmHost(stage.app.dir),
    reporters: [],
    audit: (event) => void events.push(event),
  });

  try {
    const run = await watch.run("health", { signal });

    return { run, events, requests: stage.requests.splice(0) };
  } finally {
    await watch.close();
  }
}
