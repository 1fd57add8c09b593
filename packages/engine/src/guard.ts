import { sleep } from "./clock.js";
import type { Assignment, ThinkOptions } from "./engine.js";
import { type Mask, maskDeeply } from "./mask.js";
import type { Tool } from "./tool.js";

const DEFAULT_MAX_TURNS = 40;

/** Local servers take placeholder keys such as `x`, which must not be blanked out of all text. */
const MIN_KEY_CHARS = 12;

const CLAUDE_LOGINS = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];

/**
 * Fills in the defaults, masks all that passes between the host and a model, and notes each call
 * of a tool in `callLog`.
 */
export function guard(given: ThinkOptions, callLog: string[]): Assignment {
  const { models, variables = {}, meter, resume, temperature } = given;
  const keys = models.flatMap((model) => ("apiKey" in model && model.apiKey) || []);
  const logins = CLAUDE_LOGINS.flatMap((name) => variables[name] ?? []);
  const mask = withSecrets(given.mask, [...keys, ...logins]);

  return {
    models,
    variables,
    meter,
    resume,
    temperature,
    mask,
    system: mask.apply(given.system ?? ""),
    prompt: mask.apply(given.prompt),
    tools: (given.tools ?? []).map((tool) => masked(tool, mask, callLog)),
    prices: given.prices ?? {},
    maxTurns: given.maxTurns ?? DEFAULT_MAX_TURNS,
    claude: given.claude ?? { tools: [], readOnly: true, cwd: process.cwd(), env: {} },
    signal: given.signal ?? new AbortController().signal,
    needsAnswer: given.needsAnswer ?? (() => true),
    sleep: given.sleep ?? sleep,
    emit: (event) => given.emit?.({ ...event, text: mask.apply(event.text) }),
  };
}

function masked(tool: Tool, mask: Mask, callLog: string[]): Tool {
  return {
    ...tool,
    async run(input, signal) {
      const result = await tool.run(input, signal);
      const text = mask.apply(result.text);

      callLog.push(`${tool.name} ${JSON.stringify(maskDeeply(mask, input))}\nResult:\n${text}`);

      return { ...result, text, answer: result.answer && mask.apply(result.answer) };
    },
  };
}

function withSecrets(mask: Mask | undefined, keys: string[]): Mask {
  const secrets = keys.filter((key) => key.length >= MIN_KEY_CHARS);

  return {
    apply(text) {
      const keyless = secrets.reduce((rest, key) => rest.replaceAll(key, "[masked]"), text);

      return mask ? mask.apply(keyless) : keyless;
    },
  };
}
