import type { CallToolResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import type { Capability } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import { lookAt } from "../file-errors.js";
import { MASKED, type Mask } from "../secrets/mask.js";
import { maskAndCut, maskData } from "../secrets/masking.js";
import type { Session } from "./session.js";
import { argumentsOf } from "./tool-arguments.js";

const MAX_RESULT_BYTES = 1024 * 1024;
const MAX_ERROR_BYTES = 2000;
const MAX_DESCRIPTION_LENGTH = 160;

/** How the official SDK's servers word a tool error that is the caller's mistake. */
const INVALID_ARGUMENTS = /-32602|validation error/i;

export interface ToolOptions {
  /** The capability's name. */
  name: string;
  server: string;
  isReadOnly: boolean;
  session: Session;
  mask: Mask;
}

/** The first sentence, since every description is paid for in every prompt. */
function summarise({ description, title }: Tool, mask: Mask): string {
  const text = mask.apply(description ?? title ?? "").trim();
  const [sentence = ""] = text.split(/(?<=\.)\s+(?=[A-Z])|\n\s*\n/, 1);

  return sentence.replace(/[\s\p{Cc}]+/gu, " ").slice(0, MAX_DESCRIPTION_LENGTH);
}

function textOf({ content }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === "text") {
      return part.text;
    }

    if (part.type === "resource" && "text" in part.resource) {
      return part.resource.text;
    }

    return part.type === "resource_link" ? part.uri : `[${part.type} left out]`;
  });

  return parts.join("\n");
}

function valueFrom(result: CallToolResult, mask: Mask): unknown {
  if (result.isError) {
    const message = maskAndCut(textOf(result), mask, { maxBytes: MAX_ERROR_BYTES });
    const code = INVALID_ARGUMENTS.test(message) ? "bad_argument" : "unreadable";

    throw new CapabilityError(code, message || "the tool failed and gave no reason.");
  }

  if (!result.structuredContent) {
    return maskAndCut(textOf(result), mask, { maxBytes: MAX_RESULT_BYTES });
  }

  if (Buffer.byteLength(JSON.stringify(result.structuredContent)) > MAX_RESULT_BYTES) {
    return maskAndCut(JSON.stringify(result.structuredContent), mask, {
      maxBytes: MAX_RESULT_BYTES,
    });
  }

  return maskData(result.structuredContent, mask);
}

export function toCapability(tool: Tool, options: ToolOptions): Capability {
  const { name, server, isReadOnly, session, mask } = options;

  function checkArguments(args: Record<string, unknown>): void {
    const text = JSON.stringify(args);

    // A write that carries the mask would put it in a real secret's place.
    if (mask.holdsKnownSecret(text) || (!isReadOnly && text.includes(MASKED))) {
      throw new CapabilityError(
        "denied",
        `the arguments hold a secret or ${MASKED}. Leave it out.`,
      );
    }
  }

  async function call(args: Record<string, unknown>, signal: AbortSignal): Promise<unknown> {
    checkArguments(args);

    return valueFrom(await session.call(tool.name, args, signal), mask);
  }

  const declaration = { name, description: summarise(tool, mask), args: argumentsOf(tool) };

  if (isReadOnly) {
    return {
      ...declaration,
      effect: "read",
      handler: (args, context) => lookAt(name, context, () => call(args, context.signal)),
    };
  }

  return {
    ...declaration,
    effect: "act",
    handler: (args, { signal }) => call(args, signal),
    async preview(args) {
      checkArguments(args);

      const text = JSON.stringify({ server, tool: tool.name, arguments: args }, null, 2);

      return { format: "json", text };
    },
  };
}
