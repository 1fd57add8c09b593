import { WatchError } from "@watch/runtime";
import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";

export async function optionalField({ req }: Context, name: string): Promise<string | undefined> {
  const form = await req.parseBody().catch(() => {
    throw new HTTPException(400, { message: "The form cannot be read." });
  });
  const value = form[name];

  return typeof value === "string" && value !== "" ? value : undefined;
}

export async function field(context: Context, name: string): Promise<string> {
  const value = await optionalField(context, name);

  if (value === undefined) {
    throw new HTTPException(400, { message: `The form has no "${name}".` });
  }

  return value;
}

/** A part of the address that must be one of a few words, if it is given. */
export function choice<Word extends string>(
  { req }: Context,
  name: string,
  words: readonly Word[],
): Word | undefined {
  const given = req.query(name) || undefined;
  const word = words.find((known) => known === given);

  if (given !== word) {
    throw new HTTPException(400, { message: `The ${name} must be one of ${words.join(", ")}.` });
  }

  return word;
}

/** For a look-up by an id from the address. */
export function orNotFound(error: unknown): never {
  const isMissing = error instanceof WatchError && error.code === "usage";

  throw isMissing ? new HTTPException(404, { message: error.message }) : error;
}
