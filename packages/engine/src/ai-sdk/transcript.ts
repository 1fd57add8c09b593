import type {
  LanguageModelV3Content,
  LanguageModelV3Message,
  LanguageModelV3ToolCall,
} from "@ai-sdk/provider";
import { complain, LUA_TOOL, type LuaCall, readLuaCall } from "../lua-tool.js";
import type { Mask } from "../mask.js";
import { maskDeeply } from "../mask.js";
import type { Answer } from "./caller.js";

type AssistantPart = Extract<LanguageModelV3Message, { role: "assistant" }>["content"][number];

/** The strictest provider's rule for ids and tool names. */
const PORTABLE_NAME = /^[\w-]{1,64}$/;

export type PendingCall = LuaCall & { toolCallId: string; toolName: string };

/** A masked conversation that any provider accepts, whichever models have written it. */
export class Transcript {
  readonly messages: LanguageModelV3Message[];

  constructor(
    earlier: readonly unknown[],
    private readonly mask: Mask,
  ) {
    this.messages = [...earlier] as LanguageModelV3Message[];
  }

  get hasResults(): boolean {
    return this.messages.some(({ role }) => role === "tool");
  }

  addUserText(text: string): void {
    this.messages.push(userMessage(text));
  }

  /** Gives the answer's tool calls, each of which must then get a result. */
  addAnswer({ content, cutBy }: Answer): PendingCall[] {
    const parts: AssistantPart[] = [];
    const calls: PendingCall[] = [];
    const takenIds = this.callIds();

    // Reasoning is signed and cannot be altered. If it needs masking it goes, with its copies.
    const keepsReasoning = content.every(
      (part) => part.type !== "reasoning" || this.mask.apply(part.text) === part.text,
    );

    for (const part of withoutRepeatedCalls({ content, cutBy })) {
      const providerOptions = keepsReasoning ? part.providerMetadata : undefined;

      if (part.type === "reasoning" && keepsReasoning) {
        parts.push({ type: "reasoning", text: part.text, providerOptions });
      } else if (part.type === "text" && part.text.trim() !== "") {
        parts.push({ type: "text", text: this.mask.apply(part.text), providerOptions });
      } else if (part.type === "tool-call") {
        const names = portableNames(part, takenIds);
        const input = parseInput(part.input);

        calls.push({ ...names, ...readCall(part.toolName, input, cutBy) });
        parts.push({
          type: "tool-call",
          ...names,
          input: maskDeeply(this.mask, input ?? {}),
          providerOptions,
        });
      }
    }

    if (parts.some((part) => part.type !== "reasoning")) {
      this.messages.push({ role: "assistant", content: parts });
    }

    return calls;
  }

  addResults(calls: PendingCall[], results: string[]): void {
    const content = calls.map(({ toolCallId, toolName }, index) => ({
      type: "tool-result" as const,
      toolCallId,
      toolName,
      output: { type: "text" as const, value: resultText(results[index]) },
    }));

    this.messages.push({ role: "tool", content });
  }

  private callIds(): Set<string> {
    const results = this.messages.flatMap(({ role, content }) => (role === "tool" ? content : []));

    return new Set(results.flatMap((part) => ("toolCallId" in part ? part.toolCallId : [])));
  }
}

export function userMessage(text: string): LanguageModelV3Message {
  return { role: "user", content: [{ type: "text", text }] };
}

export function textOf(content: LanguageModelV3Content[], type: "text" | "reasoning"): string {
  return content
    .map((part) => (part.type === type ? part.text : ""))
    .join("")
    .trim();
}

/** A small model can repeat a call until the output limit cuts the last copy short. */
function withoutRepeatedCalls({ content, cutBy }: Answer): LanguageModelV3Content[] {
  const seen = new Set<string>();

  const distinct = content.filter((part) => {
    if (part.type !== "tool-call") {
      return true;
    }

    const call = `${part.toolName} ${part.input}`;
    const isNew = !seen.has(call);

    seen.add(call);

    return isNew;
  });

  const wasLooping = cutBy !== undefined && distinct.length < content.length;

  return wasLooping
    ? distinct.filter((part) => part.type !== "tool-call" || parseInput(part.input))
    : distinct;
}

/** Small models repeat ids and invent names. Adds the id that it gives to `takenIds`. */
function portableNames(call: LanguageModelV3ToolCall, takenIds: Set<string>) {
  let toolCallId = call.toolCallId;

  for (let count = takenIds.size; !PORTABLE_NAME.test(toolCallId) || takenIds.has(toolCallId); ) {
    toolCallId = `call_${count++}`;
  }

  takenIds.add(toolCallId);

  const toolName = PORTABLE_NAME.test(call.toolName) ? call.toolName : LUA_TOOL.name;

  return { toolCallId, toolName };
}

/** Undefined unless it is a JSON object. */
function parseInput(json: string): object | undefined {
  try {
    const input: unknown = JSON.parse(json);

    return typeof input === "object" && input !== null && !Array.isArray(input) ? input : undefined;
  } catch {
    return undefined;
  }
}

function readCall(toolName: string, input: object | undefined, cutBy: Answer["cutBy"]): LuaCall {
  const call = readLuaCall(toolName, input);

  if ("code" in call || toolName !== LUA_TOOL.name) {
    return call;
  }

  if (cutBy) {
    return complain("the call was cut off at the output limit. Write a shorter script.");
  }

  return input ? call : complain("the arguments were not a valid JSON object.");
}

function resultText(result: string | undefined): string {
  if (result === undefined) {
    return "Error: the run was stopped before this script gave a result.";
  }

  // Providers refuse an empty result, and half of a surrogate pair.
  return Buffer.from(result).toString() || "(no output)";
}
