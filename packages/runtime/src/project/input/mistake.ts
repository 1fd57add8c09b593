import type { z } from "zod";
import { WatchError } from "../../contracts/watch-error.js";

const MAX_MISTAKES_SHOWN = 5;

export type KeyPath = readonly PropertyKey[];

/** Values that the owner gave, before they are checked. */
export interface Source {
  values: Record<string, unknown>;
  /** Where a key was written: `watchd.yaml:4`, or the name of a variable. */
  locate(path: KeyPath): string;
}

export interface Mistake {
  path: KeyPath;
  message: string;
}

/** `where` is a file with its line, or a variable. */
export function mistakeAt(where: string, message: string): WatchError {
  return new WatchError("settings", `${where}: ${message}`);
}

/** One line for each mistake: where it is, the key, and what is expected. */
export function mistakesIn(source: Source, mistakes: readonly Mistake[]): WatchError {
  const lines = mistakes.slice(0, MAX_MISTAKES_SHOWN).map(({ path, message }) => {
    return `${source.locate(path)}: ${path.join(".")}: ${message}`;
  });

  return new WatchError("settings", lines.join("\n"));
}

/** The checked values, or a `WatchError`. With `key`, only the values under that key. */
export function check<Output>(source: Source, schema: z.ZodType<Output>, key?: string): Output {
  const result = schema.safeParse(key ? (source.values[key] ?? {}) : source.values, {
    // Compiling a schema costs more than it saves on a file or two.
    jitless: true,
  });

  if (result.success) {
    return result.data;
  }

  const mistakes = result.error.issues.map(({ path, message }) => ({
    path: key ? [key, ...path] : path,
    message,
  }));

  throw mistakesIn(source, mistakes);
}
