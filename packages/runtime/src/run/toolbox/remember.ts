import { posix } from "node:path";
import { type Capability, CapabilityError, defineCapability } from "@watch/capabilities";
import { z } from "zod";
import { MAX_MEMORY_BYTES } from "../../records/memory/memory.js";
import type { ActiveRun } from "../active-run.js";

function keepsMemory({ agent, project }: ActiveRun): boolean {
  return agent.memory && project.settings.tools.remember !== false;
}

function rewriteMemory(run: ActiveRun, text: string): string {
  const { results, project } = run;

  if (!keepsMemory(run)) {
    throw new CapabilityError("denied", "this agent keeps no memory");
  }

  if (text.trim() === "") {
    return "The text was empty, so the memory is unchanged.";
  }

  const masked = project.mask.apply(text);

  if (Buffer.byteLength(masked) > MAX_MEMORY_BYTES) {
    throw new CapabilityError(
      "too_large",
      `memory holds ${MAX_MEMORY_BYTES} bytes: drop what is stale`,
    );
  }

  results.memory = masked;

  return "Memory saved.";
}

export function createRemember(run: ActiveRun): Capability {
  return defineCapability({
    name: "remember",
    description: "Replaces your memory for the next run.",
    args: z.object({ text: z.string() }),
    effect: "note",
    handler: ({ text }) => rewriteMemory(run, text),
  });
}

/** Makes `MEMORY.md` the agent's memory in `read_file` and `write_file`, as prompts for Watchman expect. */
export function withMemoryFile(capability: Capability, run: ActiveRun, memory: string): Capability {
  const isRead = capability.name === "read_file";

  // Without a memory, a read is of the application's own file of that name.
  if (isRead ? !keepsMemory(run) : capability.name !== "write_file") {
    return capability;
  }

  return {
    ...capability,
    handler(args, context) {
      if (posix.normalize(String(args.path)) !== "MEMORY.md") {
        return capability.handler(args, context);
      }

      const current = run.results.memory ?? run.project.mask.apply(memory);

      return isRead ? current : rewriteMemory(run, `${args.append ? current : ""}${args.content}`);
    },
  };
}
