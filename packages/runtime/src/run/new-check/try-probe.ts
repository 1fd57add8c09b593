import { type Capability, CapabilityError } from "@watch/capabilities";
import type { EventBody } from "../../contracts/events.js";
import type { Agent, ScriptProbe } from "../../project/agent.js";
import { oneLine } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import { RUN_KINDS } from "../kind.js";
import { runScriptCheck } from "../look/script-check.js";
import { describeFailedLook } from "../results.js";
import type { ToolContext } from "../toolbox/context.js";
import type { Toolbox } from "../toolbox/toolbox.js";
import { withUnrecordedRun } from "../toolbox/unrecorded-run.js";
import { REPLAYABLE, replay } from "./replay.js";

interface Trial {
  /** The titles of what it raised. */
  titles: string[];
  /** The read functions that it called, with their arguments. */
  reads: { name: string; args: Record<string, unknown> }[];
}

function notingReads(toolbox: Toolbox, reads: Trial["reads"]): Toolbox {
  const capabilities = toolbox.capabilities.map(
    (capability): Capability => ({
      ...capability,
      handler(args, context) {
        if (capability.effect === "read") {
          reads.push({ name: capability.name, args });
        }

        return capability.handler(args, context);
      },
    }),
  );

  return { ...toolbox, capabilities };
}

async function runOnce(context: ToolContext, agent: Agent, author: ActiveRun): Promise<Trial> {
  const reads: Trial["reads"] = [];
  const failures: string[] = [];

  function emit(body: EventBody): void {
    if (body.type === "call") {
      author.emit(body);
      failures.push(...(body.ok ? [] : [`${body.name}(${body.args}): ${body.result}`]));
    }
  }

  const request = { agent, signal: author.signal, kind: RUN_KINDS.scheduled };

  return withUnrecordedRun(context, request, async (run, toolbox) => {
    const probe = agent.probe as ScriptProbe;
    const { error } = await runScriptCheck(
      { ...run, emit },
      notingReads(toolbox, reads),
      probe,
      {},
    );
    const { failedLooks, lookedAt, sightings } = run.results;
    const readsLogs = reads.some(({ name }) => name === "logs");
    const isBlind = reads.length === 0 || (readsLogs && lookedAt.length === 0);

    const problems = [
      error,
      ...failures.slice(0, 3),
      ...(error ? [] : failedLooks.map((look) => `It could not read ${describeFailedLook(look)}.`)),
      isBlind && !error && "It read no log or other source, so it could never see a fault.",
    ].filter(Boolean);

    if (problems.length > 0) {
      throw new CapabilityError(
        "failed",
        problems.join(" "),
        "Mend the code and propose it again.",
      );
    }

    return { reads, titles: [...sightings.values()].map(({ title }) => title) };
  });
}

/**
 * Runs a new agent's probe with reads only, storing and sending nothing. Gives what the owner
 * should know before approving it, or throws what its author has to mend.
 */
export async function tryProbe(
  context: ToolContext,
  agent: Agent,
  author: ActiveRun,
): Promise<string> {
  const { titles, reads } = await runOnce(context, agent, author);
  const presentOnly = [...new Set(reads.map(({ name }) => name))].filter(
    (name) => !REPLAYABLE.includes(name),
  );
  const globs = reads.flatMap(({ name, args }) =>
    name === "logs" ? (args.glob as string | string[]) : [],
  );

  const now =
    titles.length > 0
      ? `Tried just now, it raises: ${oneLine(titles.slice(0, 3).join("; "))}.`
      : "Tried just now, it raises nothing.";

  const past =
    presentOnly.length > 0
      ? `The past cannot be replayed, because it reads ${presentOnly.join(", ")}.`
      : await replay(context, agent, { globs, signal: author.signal });

  return `${now}\n${past}`;
}
