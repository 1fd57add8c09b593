import type { LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";

/** Providers wrap the tools, and each part of a message, in text of their own. */
const TOOL_PREAMBLE_TOKENS = 400;
const PART_TOKENS = 24;

/** A word that stands alone, with the space before it. Letters in a hash or base64 are not one. */
const WORD = / ?(?<![A-Za-z0-9])([A-Za-z][a-z]{1,13})(?![A-Za-z0-9])/g;

/**
 * A ceiling on the tokens in a text, for any tokenizer. No token is shorter than a byte, so each
 * byte counts as one. Only words are counted lower, at two letters a token: about twice the truth.
 */
export function boundTextTokens(text: string): number {
  let tokens = Buffer.byteLength(text);

  for (const [match, word = ""] of text.matchAll(WORD)) {
    tokens -= match.length - Math.ceil(word.length / 2);
  }

  return tokens;
}

export function boundPromptTokens({ prompt, tools = [] }: LanguageModelV3CallOptions): number {
  const texts = [JSON.stringify(tools), ...prompt.flatMap(textsOf)];

  return texts.reduce(
    (tokens, text) => tokens + PART_TOKENS + boundTextTokens(text),
    TOOL_PREAMBLE_TOKENS,
  );
}

function textsOf({ content }: LanguageModelV3Message): string[] {
  if (typeof content === "string") {
    return [content];
  }

  return content.map((part) => {
    if (part.type === "tool-call") {
      return JSON.stringify(part.input);
    }

    if (part.type === "tool-result" && part.output.type === "text") {
      return part.output.value;
    }

    return "text" in part ? part.text : JSON.stringify(part);
  });
}
