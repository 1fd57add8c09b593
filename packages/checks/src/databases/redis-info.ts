import type { Sources } from "../check.js";

export type Info = Readonly<Record<string, string | undefined>>;

export type Command = readonly (string | number)[];

/** A reply for each command. One that meets a key of another type gives `false`; any other refusal throws. */
export async function askRedis<Replies extends unknown[]>(
  sources: Sources,
  name: string,
  commands: readonly Command[],
  db?: number,
): Promise<Replies> {
  const replies =
    commands.length > 0 ? await sources.call<unknown[]>("redis", { name, commands, db }) : [];

  return replies.map((reply) => {
    const { error } = reply as { error?: string };

    if (error && !error.startsWith("WRONGTYPE")) {
      throw new Error(error);
    }

    return error ? false : reply;
  }) as Replies;
}

export async function readInfo(
  sources: Sources,
  name: string,
  ...section: string[]
): Promise<Info> {
  const [text] = await askRedis<[string]>(sources, name, [["INFO", ...section]]);

  return Object.fromEntries(
    [...text.matchAll(/^(\w+):(.*)/gm)].map(([, field, value]) => [field, value]),
  );
}

export const MAKE_REDIS_ACCOUNT =
  "Name a monitoring account in its URL. To make one: ACL SETUSER watch on >PASSWORD ~* +info +ping +select +@read";
