import type { Capability } from "@watch/capabilities";
import { scratchDir } from "@watch/testing/scratch";
import { onTestFinished } from "vitest";
import type { Agent } from "../../src/project/agent.js";
import { adHocAgent } from "../../src/project/find-agent.js";
import { openRuntime } from "../../src/run/open-runtime.js";
import { withUnrecordedRun } from "../../src/run/toolbox/unrecorded-run.js";

/** Enough for every optional function to exist, and the same on every machine. */
const SETTINGS = {
  commands: { queue: ["true"] },
  introspect_allowlist: ["queue"],
  databases: { shop: "postgres://reader@127.0.0.1/shop" },
  redis: { cache: "redis://127.0.0.1" },
  github: { token: "unused-token", repo: "acme/shop" },
};

/** The functions that the runtime really gives to an agent with a memory. None is called. */
export async function functionsOf(
  agent: Pick<Agent, "authority" | "tools">,
  settings = {},
): Promise<readonly Capability[]> {
  const runtime = await openRuntime({
    dir: scratchDir(),
    env: {},
    settings: { ...SETTINGS, ...settings },
  });
  const whole = { ...adHocAgent(runtime.project(), "ask", "A task."), ...agent };

  onTestFinished(() => runtime.dispose());

  return withUnrecordedRun(
    runtime,
    { agent: whole, signal: runtime.closed },
    (_run, { capabilities }) => capabilities,
  );
}
