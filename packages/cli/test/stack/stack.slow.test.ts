import { appendFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { MINUTE_MS } from "./clock.js";
import { FAULTS } from "./faults.js";
import { VENV } from "./shop.js";
import { type Cleanup, type Stack, startStack } from "./stack.js";

/** The limit only catches a hang. */
const timeout = 600_000;

/** A file that gets every message, for a person to read. */
const TRANSCRIPT = process.env.WATCH_TEST_TRANSCRIPT;

describe.skipIf(!VENV)("a real stack, watched as `init --yes` set it up", { timeout }, () => {
  const cleanups: Cleanup[] = [];
  let stack: Stack;

  /** The messages since the last call. */
  function takeMessages(heading: string, since: number) {
    const messages = stack.watcher.messages.splice(0);
    const texts = messages.map(
      ({ at, title, markdown }) => `[${(at - since) / MINUTE_MS} min] ${title}\n${markdown}\n\n`,
    );

    if (TRANSCRIPT) {
      appendFileSync(
        TRANSCRIPT,
        `# ${heading}, at ${new Date(since).toISOString()}\n\n${texts.join("")}`,
      );
    }

    return messages;
  }

  beforeAll(async () => {
    stack = await startStack(cleanups);
    await stack.pass(60);
  }, timeout);

  afterAll(async () => {
    for (const cleanup of cleanups) {
      await cleanup();
    }
  });

  test("`init` proposes these servers, and nothing else on the host", () => {
    const { dir, nginx, watcher } = stack;
    const { proposals, obstacles } = watcher.discovery;

    expect(proposals.map(({ setting, value }) => `${setting} ${value}`).sort()).toEqual([
      `databases \${DATABASE_URL}`,
      `extra_roots ${dir}/nginx/logs`,
      `logs ${dir}/nginx/logs/access.log`,
      `logs ${dir}/nginx/logs/error.log`,
      "logs logs/*.log",
      `redis \${REDIS_URL}`,
      `urls ${nginx.url}/health/`,
    ]);
    expect(obstacles).toEqual([]);
  });

  test("the healthy stack is silent, through a deploy too", async () => {
    const { shop, seen, clock, pass } = stack;

    await shop.commit("Describe the shop", { "README.md": "A shop.\n" });
    await shop.restartServer();
    await pass(10);

    expect(takeMessages("healthy", clock.now())).toEqual([]);
    expect(seen.incidents).toEqual([]);
    expect(seen.runs.map(({ verdict }) => verdict)).toEqual(Array(14).fill("all_clear"));
  });

  test.for(FAULTS)("$name", async (fault) => {
    const { watcher, seen, clock, pass } = stack;
    const [since, earlier] = [clock.now(), seen.incidents.map(({ id }) => id)];

    clock.advance(1000);

    const mend = await fault.cause(stack);

    await pass(fault.withinMinutes, () => watcher.messages.length > 0);
    await pass(10);

    const mendedAt = clock.now();

    await mend?.();
    stack.restoreWorld();
    await pass(60, () => seen.incidents.every(({ state }) => state === "resolved"));

    const messages = takeMessages(
      `${fault.name} (mended ${(mendedAt - since) / MINUTE_MS})`,
      since,
    );
    const [first] = messages;
    const incidents = seen.incidents.filter(({ id }) => !earlier.includes(id));

    expect(incidents).toMatchObject([
      { title: expect.stringMatching(fault.title), severity: fault.severity, state: "resolved" },
    ]);
    expect(messages.map(({ incident }) => incident?.update)).toEqual(["opened", "resolved"]);
    expect(first.at - since).toBeLessThanOrEqual(fault.withinMinutes * MINUTE_MS);
    expect(Date.parse(incidents[0].ended_at) - mendedAt).toBeLessThanOrEqual(10 * MINUTE_MS);
    expect(first.title).toMatch(fault.title);

    // The cause is named once, however many sources saw it.
    expect(first.markdown).not.toMatch(/^- .*(reach|no connections)/m);

    for (const words of fault.says) {
      expect(first.markdown.replaceAll("\\", "")).toMatch(words);
    }
  });
});
