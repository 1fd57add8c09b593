import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  parseDocument,
  visit,
} from "yaml";
import { type KeyPath, mistakeAt, type Source } from "./mistake.js";
import { lineAt } from "./owner-text.js";

export const MAX_YAML_CHARS = 64 * 1024;
export const MAX_YAML_DEPTH = 16;

const QUOTING_HINT = 'Put a value in "quotes" if it starts with a symbol or holds ": ".';

export interface YamlOptions {
  /** For messages. */
  file: string;
  /** The line of the file on which the text starts. Default: 1. */
  firstLine?: number;
  /** The key under which numbers and booleans stay so. Elsewhere they are the text as typed. */
  typedKey?: string;
}

const TOO_DEEP = `values nest at most ${MAX_YAML_DEPTH} deep.`;

/** Refused unparsed: YAML is slow on the first, and misnames the others, which come from pasting. */
const EARLY_REFUSALS = [
  { pattern: /(?:[[{]|- ){64}/, message: TOO_DEEP },
  { pattern: /^```/m, message: "remove the ``` lines around the settings." },
  {
    pattern: /^[ -]*([\w.-]+:)?\u00A0/m,
    message: "this line has a no-break space. Type a plain one.",
  },
];

type Fail = (offset: number | undefined, message: string) => never;

/** Refuses what YAML would quietly read as something else: `verify: ! grep x` loses its `!`. */
function keepAsTyped(document: Document, fail: Fail, typedKey?: string): void {
  visit(document, {
    Node(_key, node, ancestors) {
      const offset = node.range?.[0];
      const pairs = ancestors.filter(isPair);

      if (ancestors.length - pairs.length > MAX_YAML_DEPTH) {
        fail(offset, TOO_DEEP);
      }

      if (isAlias(node) || node.tag || node.anchor) {
        fail(offset, 'put a value in "quotes" if it starts with *, & or !.');
      }

      if (!isScalar(node) || node.value === null) {
        return;
      }

      if (node.type === "PLAIN" && /^[“”‘’„]/.test(node.source ?? "")) {
        fail(offset, 'these are curly quotes. Use "straight" ones.');
      }

      if (String(pairs[0]?.key) !== typedKey) {
        node.value = node.source;
      }
    },
  });
}

/** Where the deepest key of the path that exists is written. */
function offsetOf(node: unknown, [step, ...rest]: KeyPath): number | undefined {
  if (isMap(node)) {
    const pair = node.items.find(({ key }) => String(key) === step);

    return pair && isNode(pair.key)
      ? (offsetOf(pair.value, rest) ?? pair.key.range?.[0])
      : undefined;
  }

  const item = isSeq(node) && typeof step === "number" ? node.items[step] : undefined;

  return isNode(item) ? (offsetOf(item, rest) ?? item.range?.[0]) : undefined;
}

export function refuseOversize(text: string, where: string): void {
  if (text.length > MAX_YAML_CHARS) {
    throw mistakeAt(where, `settings take at most ${MAX_YAML_CHARS / 1024} KB.`);
  }
}

/** Reads `key: value` lines as plain data. Nothing in them is ever executed. */
export function readYaml(text: string, { file, firstLine = 1, typedKey }: YamlOptions): Source {
  const placeOf = (offset = 0): string => `${file}:${lineAt(text, offset) + firstLine - 1}`;

  const fail: Fail = (offset, message) => {
    throw mistakeAt(placeOf(offset), message);
  };

  refuseOversize(text.trim(), placeOf());

  for (const { pattern, message } of EARLY_REFUSALS) {
    if (pattern.test(text)) {
      fail(text.search(pattern), message);
    }
  }

  // A pretty error quotes the line, which may hold a secret.
  const document = parseDocument(text, { prettyErrors: false, logLevel: "error" });
  const [error] = document.errors;

  if (error?.code === "DUPLICATE_KEY") {
    fail(error.pos[0], "this key is given twice.");
  }

  if (error?.code === "MULTIPLE_DOCS") {
    fail(error.pos[0], "nothing may follow the settings. Remove this line.");
  }

  if (error) {
    const cause = error.message.replace(/: .*/s, "");
    const hint = error.code === "TAB_AS_INDENT" ? "Indent with spaces." : QUOTING_HINT;

    fail(error.pos[0], `this is not valid YAML (${cause}). ${hint}`);
  }

  keepAsTyped(document, fail, typedKey);

  const values = document.toJS() ?? {};

  if (typeof values !== "object" || Array.isArray(values)) {
    fail(document.contents?.range[0], 'expected "key: value" lines, with a space after the colon.');
  }

  return { values, locate: (path) => placeOf(offsetOf(document.contents, path)) };
}
