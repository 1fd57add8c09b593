import { posix } from "node:path";
import { type Capability, CapabilityError, defineCapability } from "@watch/capabilities";
import { z } from "zod";
import { MAX_MEMORY_BYTES } from "../memory/memory.js";
import type { ActiveRun } from "../run/active-run.js";

function rewriteMemory({ agent, notebook, project }: ActiveRun, text: string): string {
  if (!agent.memory || project.settings.tools.remember === false) {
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

  notebook.memory = masked;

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

/** Makes `write_file("MEMORY.md", …)` mean `remember(…)`, as prompts for Watchman expect. */
export function withMemoryFile(writeFile: Capability, run: ActiveRun, memory: string): Capability {
  return {
    ...writeFile,
    handler(args, context) {
      if (posix.normalize(String(args.path)) !== "MEMORY.md") {
        return writeFile.handler(args, context);
      }

      const earlier = args.append ? (run.notebook.memory ?? memory) : "";

      return rewriteMemory(run, `${earlier}${args.content}`);
    },
  };
}
