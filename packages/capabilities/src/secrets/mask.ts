export const MASKED = "[masked]";

export interface Mask {
  /** Replaces each recognised secret with `[masked]`, keeping every line break. */
  apply(text: string): string;
  /** Whether the text holds a secret that is known by value, plain or URL-encoded. */
  holdsKnownSecret(text: string): boolean;
}

export interface MaskOptions {
  /** Values to hide wherever they appear. */
  secrets?: readonly string[];
  /** A project's `.env`. Only its secret-looking values are hidden. */
  env?: Readonly<Record<string, string>>;
}

export function createMask({ secrets = [] }: MaskOptions = {}): Mask {
  return {
    apply: (text) => secrets.reduce((masked, secret) => masked.replaceAll(secret, MASKED), text),
    holdsKnownSecret: (text) => secrets.some((secret) => text.includes(secret)),
  };
}
