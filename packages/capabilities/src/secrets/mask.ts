import { unescape as decodePercents } from "node:querystring";
import { ASSIGNMENT_RULES } from "./assignments.js";
import { BLOCK_RULE } from "./block-values.js";
import { CARD_RULE } from "./cards.js";
import { knownSecretsRule, listKnownSecrets } from "./known-secrets.js";
import { LOGIN_RULES } from "./logins.js";
import { PRIVATE_KEY_RULES } from "./private-keys.js";
import type { Span } from "./rule.js";
import { SHAPE_RULES } from "./shapes.js";
import { STATEMENT_RULES } from "./statements.js";
import { URL_RULES } from "./urls.js";

export const MASKED = "[masked]";

export interface Mask {
  /** Replaces each recognised secret with `[masked]`, keeping every line break. */
  apply(text: string): string;
  /** Whether the text holds a secret that is known by value, plain or URL-encoded. */
  holdsKnownSecret(text: string): boolean;
  /** ripgrep patterns that find every line which `apply` may change. They hold the secrets. */
  clues(): string[];
}

export interface MaskOptions {
  /** Values to hide wherever they appear. */
  secrets?: readonly string[];
  /** A project's `.env`. Only its secret-looking values are hidden. */
  env?: Readonly<Record<string, string>>;
}

function mergeSpans(spans: Span[]): Span[] {
  const merged: [number, number][] = [];

  for (const [start, end] of spans.sort((left, right) => left[0] - right[0])) {
    const last = merged.at(-1);

    if (last && start <= last[1]) {
      last[1] = Math.max(last[1], end);
    } else {
      merged.push([start, end]);
    }
  }

  return merged;
}

function hideSpans(text: string, spans: Span[]): string {
  let masked = "";
  let position = 0;

  for (const [start, end] of mergeSpans(spans)) {
    masked += text.slice(position, start) + text.slice(start, end).replace(/\S[^\r\n]*/g, MASKED);
    position = end;
  }

  return masked + text.slice(position);
}

/** Every rule reads the original text, so that no secret is half hidden by another's mask. */
export function createMask({ secrets = [], env = {} }: MaskOptions = {}): Mask {
  const known = listKnownSecrets(secrets, env);
  const rules = [
    ...(known.length > 0 ? [knownSecretsRule(known)] : []),
    ...SHAPE_RULES,
    ...PRIVATE_KEY_RULES,
    ...ASSIGNMENT_RULES,
    BLOCK_RULE,
    ...URL_RULES,
    ...LOGIN_RULES,
    ...STATEMENT_RULES,
    CARD_RULE,
  ];

  return {
    apply(text) {
      const found: Span[] = [];

      for (const rule of rules) {
        rule.find(text, found);
      }

      return found.length > 0 ? hideSpans(text, found) : text;
    },

    holdsKnownSecret(text) {
      const decoded = decodePercents(text);

      return known.some((secret) => text.includes(secret) || decoded.includes(secret));
    },

    clues: () => rules.map(({ clue }) => clue),
  };
}
