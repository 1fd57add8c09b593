import { fillReferences, type Variables } from "../../../project/input/references.js";

const SHELL_REFERENCE = /(?<!\$)\$(?:([A-Za-z_]\w*)|\{(\w+)(?::?\?[^{}]*|-([^{}]*))\})/g;

/**
 * Compose and most readers of `.env` also take `$NAME`, `${NAME-default}` and `${NAME:?error}`.
 * This writes those as the settings would. A `$` before no known name may be part of a password.
 */
export function withPlainReferences(text: string, variables: Variables): string {
  return text.replace(SHELL_REFERENCE, (reference, bare, braced, fallback) => {
    if (bare) {
      return Object.hasOwn(variables, bare) ? `\${${bare}}` : reference;
    }

    return fallback === undefined ? `\${${braced}}` : `\${${braced}:-${fallback}}`;
  });
}

/** Fills in the values' references to `variables`. */
export function expand(values: Variables, variables: Variables): Variables {
  const plain = Object.entries(values).map(([name, value]) => [
    name,
    withPlainReferences(value, variables),
  ]);

  return fillReferences(Object.fromEntries(plain), variables).filled;
}
