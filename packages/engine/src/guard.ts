import type { Assignment } from "./engine.js";
import type { Mask } from "./mask.js";

/** Local servers take placeholder keys such as `x`, which must not be blanked out of all text. */
const MIN_KEY_CHARS = 12;

const CLAUDE_LOGINS = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];

/** Masks all that passes between the host and a model, and notes each script in `scripts`. */
export function guard(given: Assignment, scripts: string[]): Assignment {
  const keys = given.models.flatMap((model) => ("apiKey" in model && model.apiKey) || []);
  const logins = CLAUDE_LOGINS.flatMap((name) => given.variables[name] ?? []);
  const mask = withSecrets(given.mask, [...keys, ...logins]);

  return {
    ...given,
    mask,
    system: mask.apply(given.system),
    prompt: mask.apply(given.prompt),
    emit: (event) => given.emit({ ...event, text: mask.apply(event.text) }),

    async runLua(code) {
      const result = mask.apply(await given.runLua(code));
      scripts.push(`Script:\n${mask.apply(code)}\nResult:\n${result}`);

      return result;
    },
  };
}

function withSecrets(mask: Mask, keys: string[]): Mask {
  const secrets = keys.filter((key) => key.length >= MIN_KEY_CHARS);

  return {
    ...mask,
    apply: (text) =>
      mask.apply(secrets.reduce((masked, key) => masked.replaceAll(key, "[masked]"), text)),
  };
}
