import type { LanguageModelV3Message } from "@ai-sdk/provider";
import type { StepResult, ToolSet } from "ai";
import { type Mask, maskDeeply } from "../mask.js";
import { isJsonObject } from "../text.js";
import { PORTABLE_NAME } from "./answers.js";

type Message = LanguageModelV3Message;
type AssistantPart = Extract<Message, { role: "assistant" }>["content"][number];
type Step = StepResult<ToolSet>;

/** A masked conversation that any provider accepts, whichever models have written it. */
export class Transcript {
  readonly messages: Message[];

  /** Signed reasoning holds only for its own model and system prompt, so none is carried over. */
  constructor(
    earlier: readonly unknown[],
    private readonly mask: Mask,
  ) {
    this.messages = withoutReasoning(earlier as Message[]);
  }

  addText(role: "user" | "assistant", text: string): void {
    if (text.trim() !== "") {
      this.messages.push({ role, content: [{ type: "text", text }] });
    }
  }

  /** Adds an answer, and a result for each call: its own, or `refusalOf` one that did not run. */
  addStep(step: Step, refusalOf: (toolName: string) => string): void {
    const parts = this.partsOf(step);

    const results = step.toolCalls.map(({ toolCallId, toolName }) => {
      const result = step.toolResults.find((other) => other.toolCallId === toolCallId);
      const text = this.mask.apply(result ? String(result.output) : refusalOf(toolName));

      return {
        type: "tool-result" as const,
        toolCallId,
        toolName: portable(toolName),
        // Providers refuse an empty result, and half of a surrogate pair.
        output: { type: "text" as const, value: Buffer.from(text).toString() || "(no output)" },
      };
    });

    if (parts.some((part) => part.type !== "reasoning")) {
      this.messages.push({ role: "assistant", content: parts });
    }

    if (results.length > 0) {
      this.messages.push({ role: "tool", content: results });
    }
  }

  private partsOf({ content, reasoning }: Step): AssistantPart[] {
    const { mask } = this;

    // Reasoning is signed and cannot be altered. If it needs masking it goes, with its copies.
    const keepsReasoning = reasoning.every(({ text }) => mask.apply(text) === text);

    return content.flatMap((part): AssistantPart | [] => {
      const providerOptions =
        keepsReasoning && "providerMetadata" in part ? part.providerMetadata : undefined;

      if (part.type === "reasoning" && keepsReasoning) {
        return { type: "reasoning", text: part.text, providerOptions };
      }

      if (part.type === "text" && part.text.trim() !== "") {
        return { type: "text", text: mask.apply(part.text), providerOptions };
      }

      if (part.type !== "tool-call") {
        return [];
      }

      return {
        type: "tool-call",
        toolCallId: part.toolCallId,
        toolName: portable(part.toolName),
        input: isJsonObject(part.input) ? maskDeeply(mask, part.input) : {},
        providerOptions,
      };
    });
  }
}

/** Leaves out reasoning, and the signatures and copies of it that other parts carry. */
export function withoutReasoning(messages: readonly Message[]): Message[] {
  return messages.map((message) => {
    if (message.role !== "assistant") {
      return message;
    }

    const content = message.content
      .filter(({ type }) => type !== "reasoning")
      .map(({ providerOptions: _signed, ...part }) => part);

    return { role: "assistant", content };
  });
}

function portable(toolName: string): string {
  return PORTABLE_NAME.test(toolName) ? toolName : "unknown_tool";
}
