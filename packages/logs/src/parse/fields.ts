export type Fields = Record<string, unknown>;

const LOGFMT_START = /^[\w.]+=(?:"[^"]*"|\S*) +[\w.]+=/;
const LOGFMT_CLUE = /(?:^| )(?:level|lvl|severity|msg|message|status)=/;
const LOGFMT_PAIR = /(?<![\w.])([\w.]+)=(?:"((?:[^"\\]|\\.){0,4000})"|(\S*))/g;
const JSON_PAIR = /"([\w.@]+)": ?(?:"((?:[^"\\]|\\.){0,4000})"|(\d+))/g;

/** What these hold was chosen by a stranger, or describes something other than the entry. */
const FOREIGN =
  /headers?$|^(?:query|params|body|payload|args|cookies|user|input|job|err|error|exception|command)$/;
const MAX_DEPTH = 3;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

function pairsOf(text: string, pair: RegExp): Fields {
  const pairs = Array.from(text.matchAll(pair), ([, name, quoted, bare]) => [
    name,
    quoted?.replaceAll('\\"', '"') ?? bare,
  ]);

  return Object.fromEntries(pairs.reverse());
}

/** The fields of a JSON or logfmt line. Those of broken or cut JSON are picked out singly. */
export function fieldsOf(text: string): Fields | undefined {
  if (text.startsWith('{"') || text.startsWith('{ "')) {
    try {
      return JSON.parse(text);
    } catch {
      return pairsOf(text, JSON_PAIR);
    }
  }

  return text.includes("=") && LOGFMT_START.test(text) && LOGFMT_CLUE.test(text)
    ? pairsOf(text, LOGFMT_PAIR)
    : undefined;
}

/** `http.status_code` and `StatusCode` are both `statuscode`. */
function plainName(name: string): string {
  return name
    .slice(name.lastIndexOf(".") + 1)
    .toLowerCase()
    .replaceAll("_", "");
}

/** Finds a record's fields by name, however it is spelled and however deep it lies. */
export class FieldIndex {
  readonly #byDepth: Map<string, unknown>[] = [];

  constructor(fields: Fields) {
    this.#add(fields, 0);
  }

  /** What `read` makes of the first field that it accepts, outermost first. */
  find<Value>(
    names: readonly string[],
    read: (value: unknown, name: string, depth: number) => Value | undefined,
  ): Value | undefined {
    for (const [depth, values] of this.#byDepth.entries()) {
      for (const name of names) {
        const value = values.get(name);
        const found = value === undefined ? undefined : read(value, name, depth);

        if (found !== undefined) {
          return found;
        }
      }
    }

    return undefined;
  }

  text(names: readonly string[]): string | undefined {
    return this.find(names, (value) => textOf(value) || undefined);
  }

  #add(fields: Fields, depth: number): void {
    const values = this.#byDepth[depth] ?? new Map<string, unknown>();

    this.#byDepth[depth] = values;

    for (const [key, value] of Object.entries(fields)) {
      const name = plainName(key);

      if (value !== null && value !== "" && !values.has(name)) {
        values.set(name, value);
      }

      if (isFields(value) && depth < MAX_DEPTH && !FOREIGN.test(name)) {
        this.#add(value, depth + 1);
      }
    }
  }
}
