import { scratchDir } from "@watch/testing/scratch";
import fc from "fast-check";
import { expect, test } from "vitest";
import { groupsOf, logsIn, readLog, wordFor } from "./support.js";

const error = (message) => `2027-03-10 08:15:30 ERROR ${message}`;

async function keyOf(line) {
  return (await groupsOf([line]))[0].key;
}

test.each([
  ["mail queue stuck, job 7", "mail queue stuck, job 81234"],
  ["lost 3f0c6a52-1b7e-4c1d-9a55-0e2b7c9d1f10", "lost abcdefab-beef-4c1d-aaaa-0e2b7c9d1f10"],
  ["bad commit 9fceb02", "bad commit abcdefa"],
  ["no charge for cus_N9ffrFeUf", "no charge for cus_QxTrbWkLpZ"],
  ["cannot open /srv/a/cart.tmp", "cannot open C:\\data\\orders"],
  ["cannot open uploads/cat.png", "cannot open report.pdf"],
  ["GET /cart failed", "GET /orders/7?sort=name failed"],
  ["no answer from 10.0.0.1:5432", "no answer from db.example.com"],
  ["no answer from fe80::1", "no answer from https://example.com/a"],
  ["bounce from ann@example.com", "bounce from bob.b+x@example.org"],
  ["login failed for user ann", "login failed for user bob"],
  ["User ann not found", "User bob not found"],
  ["denied user=ann retry=true", "denied user=bob retry=false"],
  ["Duplicate entry 'ann' for key 'name'", "Duplicate entry 'bob b' for key 'name'"],
  ["took 900 ms for 1 row of 12 KB", "took 1.5 s for 20 rows of 3.1 MB"],
  ["expired on Mon Jan 4 10:00:00 2027", "expired on Tue Feb 16 11:00:00 2027"],
  ["cannot delete 1", "cannot delete 1, 2, 3"],
  ['declined {"name":"Ann"}', 'declined {"name":"Bob","cart":[1]}'],
  ["[pool-1-thread-2] failed", "[main] failed"],
])("one kind: %s / %s", async (first, second) => {
  const together = await groupsOf([error(first), error(second)]);

  expect(together).toMatchObject([{ count: 2, first_line: 1, last_line: 2 }]);
  expect(await keyOf(error(second))).toBe(together[0].key);
});

test.each([
  ["payment 7 failed: card declined", "payment 7 failed: gateway timeout"],
  ["User login failed", "User signup failed"],
  [
    "Cannot read properties of null (reading 'id')",
    "Cannot read properties of null (reading 'total')",
  ],
  ["Table 'shop.orders' doesn't exist", "Table 'shop.users' doesn't exist"],
  ["connect ECONNREFUSED 10.0.0.1:80", "connect ETIMEDOUT 10.0.0.1:80"],
  ["psycopg2.errors.DeadlockDetected: no", "psycopg2.errors.UniqueViolation: no"],
  ["got S3Error", "got OAuth2Error"],
  ["job app.tasks.mail failed", "job app.tasks.resize failed"],
  ["[payments] timeout", "[mail] timeout"],
  ["[gateway timed out] order 7", "[card was declined] order 7"],
  ["com.acme.Orders - timeout", "com.acme.Mail - timeout"],
  ['failed {"error":"timeout"}', 'failed {"error":"disk full"}'],
  ["订单1支付失败", "订单1发货失败"],
])("two kinds: %s / %s", async (first, second) => {
  const groups = await groupsOf([error(first), error(second)]);

  expect(new Set(groups.map(({ key }) => key)).size).toBe(2);
});

test("JSON escapes are text, not numbers", async () => {
  const lines = ["\\u652f\\u4ed8", "\\u53d1\\u8d27"].map(
    (text) => `{"level":"error","msg":"${text}"}`,
  );

  expect((await groupsOf(lines)).map(({ template }) => template)).toEqual(["支付", "发货"]);
});

test("an entry's key does not depend on the entries around it", async () => {
  const word = fc.constantFrom(
    ...[
      "ERROR",
      "failed",
      "user",
      "ann",
      "for",
      "7",
      "0",
      "a1",
      "beef",
      "S3Error",
      "ms",
      "/a/b",
      "id=",
    ],
  );
  const part = fc.tuple(word, fc.constantFrom(" ", " ", "-", ": ", "."));
  const message = fc
    .array(part, { minLength: 1, maxLength: 4 })
    .map((parts) => parts.flat().join(""));

  await fc.assert(
    fc.asyncProperty(fc.array(message, { minLength: 20, maxLength: 40 }), async (messages) => {
      const lines = messages.map(error);
      const counts = async (content) =>
        (await groupsOf(content, { per_page: 50 }))
          .map(({ key, count }) => `${key} ${count}`)
          .sort();

      expect(await counts(lines.toReversed())).toEqual(await counts(lines));
    }),
    { seed: 1, numRuns: 12 },
  );
});

test("an error has one key in every file", async () => {
  const dir = scratchDir({
    "app.log": "ERROR job 2 stuck\n",
    "app.log.1": "INFO up\nERROR job 1 stuck\n",
  });
  const { groups } = await logsIn(dir).logs("app.log*", { level: "error" });

  expect(groups).toMatchObject([{ path: "app.log" }, { path: "app.log.1", key: groups[0].key }]);
});

test("groups come worst first, then most frequent, in pages", async () => {
  const lines = [
    "INFO up",
    "INFO up",
    "INFO up",
    "ERROR rare",
    "WARN slow",
    "ERROR often",
    "ERROR often",
    "FATAL down",
  ];
  const templates = ({ groups }) => groups.map(({ template }) => template);
  const second = await readLog(lines, { level: "warn", page: 2, per_page: 3 });

  expect(templates(await readLog(lines))).toEqual(["down", "often", "rare", "slow", "up"]);
  expect(templates(second)).toEqual(["slow"]);
  expect(second).toMatchObject({ total: 4, page: 2, per_page: 3, truncated: false, entries: 8 });
});

test("a kind from before a flood is still counted as itself", async () => {
  const flood = Array.from({ length: 5100 }, (_, index) => `ERROR ${wordFor(index)} came by`);
  const [first] = await groupsOf(["ERROR job 1 lost", ...flood, "ERROR job 2 lost"]);

  expect(first).toMatchObject({ template: "job <*> lost", count: 2 });
});

test("endless kinds are counted in broader groups, and hide no worse entry", async () => {
  const flood = Array.from({ length: 6500 }, (_, index) => `INFO ${wordFor(index)} came by`);
  const result = await readLog([...flood, "ERROR the one that matters"], { per_page: 2 });

  expect(result).toMatchObject({
    total: 6002,
    entries: 6501,
    note: expect.stringContaining("broader"),
  });
  expect(result.groups).toMatchObject([
    { template: "the one that matters" },
    { template: "(other messages)", count: 500 },
  ]);
});
