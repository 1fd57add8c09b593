import { readFileSync } from "node:fs";
import type { RunOptions } from "../contracts/watch.js";
import { WatchError } from "../contracts/watch-error.js";
import { assetPath } from "../project/assets.js";
import { adHocAgent } from "../project/find-agent.js";
import { HOW_TO_ADD_A_MODEL, modelsFor } from "../project/models.js";
import { requireFreeName } from "../project/new-check.js";
import { executeRun } from "../run/execute.js";
import { RUN_KINDS } from "../run/kind.js";
import type { Runtime } from "../run/runtime.js";
import { paragraphs } from "../util/text.js";

const MAX_WISH_CHARS = 4000;

/** Has the model write a check for the owner's wish. Gives the id of the run that holds the plan. */
export async function addCheck(
  runtime: Runtime,
  name: string,
  wish: string,
  { signal }: RunOptions = {},
): Promise<string> {
  const project = runtime.reload();

  if (wish.trim() === "" || wish.length > MAX_WISH_CHARS) {
    throw new WatchError("usage", `Say what to watch for, in 1 to ${MAX_WISH_CHARS} characters.`);
  }

  requireFreeName(project, name);

  const guide = readFileSync(assetPath("prompts", "write-check.md"), "utf8");
  const task = paragraphs(`The owner wants a check named "${name}": ${wish}`, guide.trim());
  const agent = {
    ...adHocAgent(project, "ask", task),
    authority: "observe" as const,
    memory: false,
  };

  if (modelsFor(runtime, agent).length === 0) {
    throw new WatchError("settings", `Writing a check needs a model: ${HOW_TO_ADD_A_MODEL}`);
  }

  return executeRun(runtime, { agent, kind: RUN_KINDS.ask, signal });
}
