import type { KeyPath, Mistake } from "./mistake.js";

export type Variables = Readonly<Record<string, string>>;

/** `${NAME}` or `${NAME:-default}`. A second `$` in front keeps it as text. */
const REFERENCE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^{}]*))?\}/g;

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** An empty variable counts as not set. */
export function definedVariables(env: Record<string, string | undefined>): Variables {
  return Object.fromEntries(
    Object.entries(env).filter((entry): entry is [string, string] => Boolean(entry[1])),
  );
}

/**
 * Between the `://` and the `@` of a URL, a value is a user or a password, and its marks must not
 * end it. One that is escaped already, and so holds no such mark, stays as it is.
 */
function escapedForPlace(value: string, before: string, after: string): string {
  const isLogin = /:\/\/[^/@]*$/.test(before) && /^[^/]*@/.test(after);

  return isLogin && /[/?#@\\\s]|%(?![\da-f]{2})/i.test(value) ? encodeURIComponent(value) : value;
}

/** Fills each `${NAME}` at any depth. One with no value stays as it is, and is `unset`. */
export function fillReferences<Values>(
  values: Values,
  variables: Variables,
): { filled: Values; unset: Mistake[] } {
  const unset: Mistake[] = [];

  function fillText(text: string, path: KeyPath): string {
    return text.replace(REFERENCE, (reference, escaped, name, fallback, offset) => {
      const value = (Object.hasOwn(variables, name) && variables[name]) || fallback;

      if (escaped) {
        return reference.slice(1);
      }

      if (value === undefined) {
        unset.push({ path, message: `${name} is not set. Set it in the environment or in .env.` });
      }

      return value === undefined
        ? reference
        : escapedForPlace(value, text.slice(0, offset), text.slice(offset + reference.length));
    });
  }

  function fill(value: unknown, path: KeyPath): unknown {
    if (Array.isArray(value)) {
      return value.map((item, index) => fill(item, [...path, index]));
    }

    if (isMapping(value)) {
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [key, fill(item, [...path, key])]),
      );
    }

    return typeof value === "string" ? fillText(value, path) : value;
  }

  return { filled: fill(values, []) as Values, unset };
}
