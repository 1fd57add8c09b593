import type {
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
} from "@ai-sdk/provider";
import type { LanguageModelMiddleware } from "ai";
import { CUT_BY_BUDGET } from "./cap.js";

/** The strictest provider's rule for ids and tool names. */
export const PORTABLE_NAME = /^[\w-]{1,64}$/;

export interface Answer {
  text: string;
  reasoning: string;
  hasCalls: boolean;
  /** What stopped it short, if anything did. */
  cutBy?: "budget" | "length";
}

/** Tells of each answer before its calls run, and sees to it that the SDK answers every call. */
export function answerMiddleware(onAnswer: (answer: Answer) => void): LanguageModelMiddleware {
  return {
    specificationVersion: "v3",

    async wrapGenerate({ doGenerate, params }) {
      const result = await doGenerate();
      const content = withUsableCalls(result.content, params);
      const hasCalls = content.some(({ type }) => type === "tool-call");

      onAnswer({
        text: textOf(content, "text"),
        reasoning: textOf(content, "reasoning"),
        hasCalls,
        cutBy: cutOf(result),
      });

      return {
        ...result,
        content,
        // The SDK would leave the calls of an answer that was cut short without results.
        finishReason: hasCalls ? { unified: "tool-calls", raw: undefined } : result.finishReason,
        // The SDK would print them, into the output of whatever program this is.
        warnings: [],
        // The SDK would throw on a gateway's missing timestamp.
        response: undefined,
      };
    },
  };
}

/** Some servers ignore `none`, and some repeat ids or write them as a fallback would refuse. */
function withUsableCalls(
  content: LanguageModelV3Content[],
  { prompt, toolChoice }: LanguageModelV3CallOptions,
): LanguageModelV3Content[] {
  if (toolChoice?.type === "none") {
    return content.filter(({ type }) => type !== "tool-call");
  }

  const results = prompt.flatMap((message) => (message.role === "tool" ? message.content : []));
  const takenIds = new Set(
    results.flatMap((part) => ("toolCallId" in part ? part.toolCallId : [])),
  );

  return content.map((part) =>
    part.type === "tool-call" ? { ...part, toolCallId: takeId(part.toolCallId, takenIds) } : part,
  );
}

function takeId(wanted: string, takenIds: Set<string>): string {
  let id = wanted;

  for (let count = takenIds.size; !PORTABLE_NAME.test(id) || takenIds.has(id); count++) {
    id = `call_${count}`;
  }

  takenIds.add(id);

  return id;
}

function textOf(content: LanguageModelV3Content[], type: "text" | "reasoning"): string {
  return content
    .map((part) => (part.type === type ? part.text : ""))
    .join("")
    .trim();
}

function cutOf({ finishReason }: LanguageModelV3GenerateResult): Answer["cutBy"] {
  if (finishReason.unified !== "length") {
    return undefined;
  }

  return finishReason.raw === CUT_BY_BUDGET ? "budget" : "length";
}
