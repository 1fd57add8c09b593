import { createCapabilities } from "@watch/capabilities";
import { runChecks } from "../src/index.js";

export const MINUTE_MS = 60_000;

/**
 * Looks at real servers through the real capabilities, and carries the checks' state from look to look.
 * `rewrite` changes each statement, to stand in for a clock or a counter that a test cannot move.
 */
export function watcher(check, { database, engine, redis }) {
  const all = createCapabilities({
    databases: database && { shop: { url: database, allowPrivileged: true } },
    redis: redis && { cache: redis },
  });
  const settings = { databases: database ? { shop: engine } : {}, redis: redis ? ["cache"] : [] };
  let states = {};
  let now = Date.now();

  return async ({ minutes = 5, rewrite = (text) => text } = {}) => {
    const calls = all.map(({ name, args, handler }) => [
      name,
      (given, signal) =>
        handler(args.parse({ ...given, query: rewrite(given.query ?? "") }), {
          signal,
          onLook() {},
        }),
    ]);

    now += minutes * MINUTE_MS;

    const [look] = await runChecks([check], {
      capabilities: Object.fromEntries(calls),
      settings,
      states,
      now,
    });

    states = JSON.parse(JSON.stringify({ [look.id]: look.state }));

    return {
      ...look,
      found: Object.fromEntries(look.sightings.map((sighting) => [sighting.key, sighting])),
      values: Object.fromEntries(look.samples.map(({ name, value }) => [name, value])),
    };
  };
}
