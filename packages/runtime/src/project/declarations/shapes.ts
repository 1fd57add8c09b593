import { z } from "zod";
import { isMapping } from "../input/references.js";
import { didYouMean } from "../input/suggest.js";

/** What a declaration says beside its schema. Variables and the docs derive from it. */
export interface Notes {
  /** One or two sentences for the docs. */
  about?: string;
  /** Its Watchman variable, without the `WATCHMAN_`. */
  watchman?: string;
  /** Set on what can be written as one line of text, and so as a variable. */
  isText?: boolean;
  /** Set on a section. */
  shape?: Record<string, z.ZodType>;
}

const notes = new WeakMap<z.ZodType, Notes>();

export function noted<Schema extends z.ZodType>(schema: Schema, note: Notes): Schema {
  const copy = schema.clone(schema.def);

  notes.set(copy, { ...notes.get(schema), ...note });

  return copy;
}

/** Declares a key: its schema, what it is for, and its name in Watchman. */
export function key<Schema extends z.ZodType>(
  schema: Schema,
  about: string,
  watchman?: string,
): Schema {
  return noted(schema, { about, watchman });
}

function isBlank(value: unknown): boolean {
  return value === null || value === undefined || value === "";
}

/** A group of known keys. A key with no value counts as left out, unless it is in `neverBlank`. */
export function section<Shape extends Record<string, z.ZodType>>(
  shape: Shape,
  neverBlank: readonly (keyof Shape)[] = [],
) {
  const keys = Object.keys(shape);

  const dropBlanks = (input: unknown, context: z.RefinementCtx): unknown => {
    if (!isMapping(input)) {
      return input;
    }

    for (const name of Object.keys(input).filter((name) => !keys.includes(name))) {
      const hint = didYouMean(name, keys) || ` The keys are ${keys.join(", ")}.`;

      context.addIssue({ code: "custom", path: [name], message: `unknown key.${hint}` });
    }

    return Object.fromEntries(
      Object.entries(input).filter(([name, value]) => !isBlank(value) || neverBlank.includes(name)),
    );
  };

  const object = z.object(shape, { error: `expected keys under it: ${keys.join(", ")}.` });

  return noted(z.preprocess(dropBlanks, object), { shape });
}

/** Values under names of the owner's choice. */
export function named<Value extends z.ZodType>(value: Value, example: string) {
  return z.record(z.string(), value, { error: `expected names with values, such as ${example}.` });
}

/** A YAML list, or one line with commas. Commas inside brackets do not split. */
export function list<Item extends z.ZodType>(item: Item) {
  const split = (input: unknown): unknown => {
    if (typeof input !== "string" && typeof input !== "number") {
      return input;
    }

    const items = String(input).match(/(?:\([^()]*\)|\{[^{}]*\}|[^,])+/g) ?? [];

    return items.filter((text) => text.trim() !== "");
  };

  const array = z.array(item, { error: "expected a list, such as [a, b]." });

  return noted(z.preprocess(split, array), { isText: true });
}

export interface Declaration extends Notes {
  path: string[];
  /** As the owner would write it. */
  fallback?: unknown;
}

/** Every key under a section that holds a value, in the order of declaration. */
export function declarationsOf(schema: z.ZodType, path: string[] = []): Declaration[] {
  const isWrapper = schema instanceof z.ZodOptional || schema instanceof z.ZodPrefault;
  const inner = isWrapper ? (schema.unwrap() as z.ZodType) : schema;
  const { shape, ...note } = { ...notes.get(inner), ...notes.get(schema) };

  if (shape) {
    return Object.entries(shape).flatMap(([name, child]) => declarationsOf(child, [...path, name]));
  }

  const fallback = schema instanceof z.ZodPrefault ? schema.def.defaultValue : undefined;

  return [{ ...note, path, fallback }];
}
