import { describe, expect, test } from "vitest";
import { access, followLog, groupsOf, readLog, times, wordFor } from "./support.js";

describe("one word that varies", () => {
  test.each([
    [(name) => `Shop '${name}-store' is closed`, "Shop <*> is closed"],
    [(name) => `Could not greet ${name} today`, "Could not greet <*> today"],
    [(name) => `job ${name} failed`, "job <*> failed"],
    [(name) => `${name} could not be greeted`, "<*> could not be greeted"],
  ])("is a value, once five have been seen", async (message, template) => {
    const lines = times(5, (index) => `ERROR ${message(wordFor(index))}`);

    expect(await groupsOf(lines.slice(1))).toHaveLength(4);
    expect(await groupsOf(lines)).toMatchObject([{ template, count: 5 }]);
  });

  test.each([
    (name) => `Table '${name}' doesn't exist`,
    (name) => `KeyError: '${name}'`,
    (name) => `Failed to ${name} the order`,
    (name) => `${name} failed`,
  ])("stays fixed where it names the fault", async (message) => {
    expect(await groupsOf(times(8, (index) => `ERROR ${message(wordFor(index))}`))).toHaveLength(8);
  });

  test("is found across runs, keeps its key, and names the keys that it replaces", async () => {
    const read = followLog();
    const groups = [];

    for (let run = 0; run < 7; run += 1) {
      groups.push(...(await read([`ERROR Shop '${wordFor(run)}' is closed`])).groups);
    }

    const keys = groups.map(({ key }) => key);

    expect(new Set(keys.slice(4)).size).toBe(1);
    expect(groups[4].former_keys).toEqual(expect.arrayContaining(keys.slice(0, 4)));
  });
});

test("a group tells what its placeholders held", async () => {
  const user = (index) => (index % 4 === 0 ? "bob" : "ann");
  const lines = times(
    500,
    (index) => `ERROR job ${1000 + index} of user=${user(index)} lost port 5432`,
  );

  expect(await groupsOf(lines)).toMatchObject([
    { values: ["1000 rising to 1499", "ann, bob", "5432"] },
  ]);
});

test("ignore is tested on each entry", async () => {
  const lines = ["ERROR status 404", ...times(5, () => "ERROR status 500"), "ERROR café closed"];
  const { groups, buckets } = await readLog(lines, {
    ignore: ["status 404", "café"],
    measure: true,
  });

  expect(groups).toMatchObject([{ count: 5, sample: "ERROR status 500" }]);
  expect(Object.values(buckets[0].kinds)).toMatchObject([{ count: 5 }]);
});

// The keys are those under which stores hold findings about these lines.
test.each([
  [access("GET /cart", 502), "252501470b"],
  ["2027/03/10 08:15:30 [error] 7#7: *9 no live upstreams", "c1c631ab4a"],
  ['{"status":502,"request":"GET /cart HTTP/1.1"}', "e6aebde9b7"],
  ["2027-03-10T08:15:30: PM2 log: App [web:0] crashed with an error", "819106e139"],
  ["2027-03-10 08:15:30 ERROR django.request Internal Server Error: /cart/", "b6d97e77dc"],
  ['2027-03-10 08:15:30 ERROR query failed error="no such table" table=carts', "a68f028dcd"],
  ["2027-03-10 08:15:30 ERROR undefined method 'sum' for #<Cart id: 1, note: nil>", "8890fb3862"],
])("a finding about %s is still recognised", async (line, storedKey) => {
  const [{ key, former_keys = [] }] = await groupsOf([line], { measure: true });

  expect([key, ...former_keys]).toContain(storedKey);
});
