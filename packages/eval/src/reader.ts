import { type ModelRequest, startFakeModel } from "@watch/testing/model";
import { countTokens } from "gpt-tokenizer/encoding/cl100k_base";
import type { Truth } from "./scenarios/scenario.js";
import type { Contender } from "./trial.js";

/** USD per million tokens. It is nominal, to show how cost grows with wakes and prompts. */
const PRICE = { input: 1, output: 5 };

/** Of the request's JSON, whose quotes and escapes stand in for a provider's own framing. */
export function tokensOf(messages: unknown, tools: unknown): number {
  return countTokens(JSON.stringify({ messages, tools }));
}

function luaText(text: string): string {
  return `[==[${text}]==]`;
}

/** Gives nothing unless the briefing holds all the evidence. */
function tell({ prompt }: ModelRequest, truth: Truth | undefined): string | undefined {
  const briefing = (prompt.match(/<untrusted[\s\S]*?<\/untrusted>/g) ?? []).join("\n");
  const quotes = truth?.evidence.map((pattern) => pattern.exec(briefing)?.[0]) ?? [];

  if (!truth || quotes.includes(undefined)) {
    return undefined;
  }

  const { summary, culprit = "" } = truth;
  const blame = culprit && briefing.includes(culprit) ? `Commit ${culprit}.` : "";
  const detail = [blame, ...quotes].join("\n");
  const [, key] = /^- key=(\S+)/m.exec(briefing) ?? [];
  const [, ownKey = "planted"] = /^- warning, new, .*?key=(\w+:\w+)/m.exec(briefing) ?? [];

  return key
    ? `watch.finish{causes={[ ${luaText(key)} ]=${luaText(`${summary}. ${detail}`)}}}`
    : `watch.finish{findings={{key="${ownKey}", severity="major", title=${luaText(summary)}, detail=${luaText(detail)}}}}`;
}

/**
 * A script in the model's place. It knows the truth, calls for no evidence, and tells the truth only
 * if the briefing holds all that decides it. So it measures the briefing, and no model's judgement.
 */
export async function startReader(truth: Truth | undefined): Promise<Contender> {
  let wasBriefed = false;

  const { url, close } = await startFakeModel((request) => {
    const told = tell(request, truth);
    const lua = told ?? "watch.finish{all_clear=true}";
    const { messages, tools } = request.body;

    wasBriefed ||= told !== undefined;

    return { lua, usage: { input: tokensOf(messages, tools), output: countTokens(lua) } };
  });

  const settings = {
    provider: "openai-compatible",
    model: "scripted",
    base_url: url,
    prices: { scripted: PRICE },
  };

  return { settings, budgetUsd: 1, env: {}, close, wasBriefed: () => wasBriefed };
}
