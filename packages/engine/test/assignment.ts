import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { type ModelScript, startFakeModel } from "@watch/testing/model";
import { onTestFinished } from "vitest";
import { type EngineEvent, type ThinkOptions, think, type Usage } from "../src/index.js";
import { toNanoUsd, toUsd } from "../src/money.js";

export const SECRET = "plum-otter-4471";

interface Call {
  model: string;
  bound: number | null;
  cost?: number | null;
  usage?: Usage;
}

/** `run` may give the text alone. */
export function luaTool(run) {
  return {
    name: "run_lua",
    description: "Runs Lua.",
    inputSchema: { type: "object", properties: { code: { type: "string" } }, required: ["code"] },

    async run({ code }, signal) {
      const result = await run(code, signal);

      return typeof result === "string" ? { text: result } : result;
    },
  };
}

export async function fakeModel(script: ModelScript, model = "small") {
  const server = await startFakeModel(script);
  onTestFinished(server.close);

  return {
    ...server,
    choice: { provider: "openai-compatible" as const, model, baseUrl: server.url },
  };
}

/** Thinks under a meter that refuses to be overdrawn, and records all that the engine does. */
export async function thinkWith(options: Partial<ThinkOptions> & { budgetUsd?: number; runLua? }) {
  const calls: Call[] = [];
  const events: EngineEvent[] = [];
  const scripts: string[] = [];
  const sleeps: number[] = [];

  const spent = () => calls.reduce((sum, call) => sum + (call.cost ?? call.bound ?? 0), 0);
  const remainingNanoUsd = () => toNanoUsd(options.budgetUsd ?? 1) - spent();

  const thought = await think({
    models: [],
    prices: {},
    variables: {},
    system: "You watch a shop.",
    prompt: "Look at the logs.",
    maxTurns: 40,
    claude: { tools: [], readOnly: false, cwd: ".", env: {} },
    mask: { apply: (text) => text.replaceAll(SECRET, "[masked]") },
    signal: new AbortController().signal,
    emit: (event) => events.push(event),
    sleep: async (delayMs) => void sleeps.push(delayMs),
    meter: {
      needsPrice: options.budgetUsd !== undefined,
      remainingNanoUsd,
      async open(model, bound) {
        if (bound !== null && (bound > remainingNanoUsd() || !Number.isInteger(bound))) {
          throw new Error(`A bound of ${bound} does not fit in ${remainingNanoUsd()}`);
        }

        const call: Call = { model, bound };
        calls.push(call);

        return { close: async (cost, usage) => void Object.assign(call, { cost, usage }) };
      },
    },
    tools: [
      luaTool((code) => {
        scripts.push(code);

        return options.runLua?.(code) ?? `ran ${code}`;
      }),
    ],
    ...options,
  });

  return { ...thought, calls, events, scripts, sleeps, spentUsd: toUsd(spent()) };
}

/** A zombie, which nothing reaps in a container without an init, counts as gone. */
export function isAlive(pid: number): boolean {
  if (existsSync("/proc/self")) {
    try {
      return !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
    } catch {
      return false;
    }
  }

  return spawnSync("ps", ["-p", `${pid}`]).status === 0;
}
