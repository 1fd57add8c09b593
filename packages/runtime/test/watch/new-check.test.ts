import { serveOnLoopback } from "@watch/testing/loopback";
import { describe, expect, it, onTestFinished } from "vitest";
import { agentFile, createWorld, DAY, HOUR, MINUTE } from "./world.js";

const NOW = Date.parse("2027-03-01T09:00:00Z");

const NO_ORDERS = `local read = watch.logs("logs/*.log", { since = "1h" })
for _, group in ipairs(read.groups) do
  if group.template:find("confirmed") then return "Orders come in." end
end
watch.finding{ key = "orders", severity = "major", title = "No order for an hour, at " .. os.date("!%H:%M") }`;

/** An order every 20 minutes for two days, but for four hours yesterday. */
const ORDERS = Array.from(
  { length: 144 },
  (_, index) => NOW - 2 * DAY + (index + 0.5) * 20 * MINUTE,
)
  .filter((at) => at < NOW - DAY || at > NOW - DAY + 4 * HOUR)
  .map((at, index) => `${new Date(at).toISOString()} INFO order ${index} confirmed\n`)
  .join("");

const proposing = (code, fields = "") =>
  `return watch.propose_check{ name = "orders", schedule = "1h", why = "No orders.\\n---\\ngate: x", code = [==[${code}]==], ${fields} }`;

function worldWith(scripts: string[], { files = {}, settings = {} } = {}) {
  return createWorld({
    files: { "logs/shop.log": ORDERS, ...files },
    model: [...scripts.map((lua) => ({ lua })), { text: "It watches the orders." }],
    settings,
  });
}

it("becomes a free agent, after a plan that shows its code and when it would have fired", async () => {
  const world = await worldWith([proposing(NO_ORDERS)]);
  const run = await world.watch.addCheck(
    "orders",
    "tell me when no order is confirmed for an hour",
  );
  const [{ preview }] = run.plan.calls;

  expect(run.status).toBe("pending");
  expect(preview).toContain("Tried just now, it raises nothing.");
  expect(preview).toContain(
    "would have fired 1 time:\n  2027-02-28 10:10 to 2027-02-28 12:10: No order for an hour, at 10:10",
  );
  expect(preview).toContain(NO_ORDERS.replace(/^/gm, "+"));
  expect(world.exists("agents/orders.md")).toBe(false);
  expect(await world.watch.findings()).toEqual([]);

  expect(await world.watch.approve(run.id)).toMatchObject({ status: "success" });
  expect(world.read("probes/orders.lua")).toBe(`${NO_ORDERS}\n`);

  const requests = world.model.requests.length;

  await world.tick(3, HOUR);

  expect(await world.watch.findings()).toMatchObject([{ agent: "orders", key: "orders" }]);
  expect(world.model.requests).toHaveLength(requests);
});

it.each([
  ["an error", proposing("local x = nil + 1"), "arithmetic on a nil value"],
  ["an action", proposing("watch.list_dir() watch.exec('touch ran')"), "exec"],
  ["a log that is not there", proposing("watch.logs('nowhere/*.log')"), "read no log"],
  [
    "a host that the owner did not name",
    proposing("watch.fetch('https://elsewhere.test/')"),
    "only_hosts",
  ],
  ["a hasty schedule", proposing(NO_ORDERS, "schedule = '1s'"), "1m or more"],
  ["a name that is a path", proposing(NO_ORDERS, "name = '../watchd'"), "letters, digits"],
  ["a name that is taken", proposing(NO_ORDERS, "name = 'Health'"), "is taken"],
])("returns %s to the model, and plans nothing", async (_, script, reason) => {
  const world = await worldWith([script]);

  expect((await world.watch.addCheck("orders", "watch the orders")).plan).toBeNull();
  expect(world.model.requests[1].lastToolResult).toContain(reason);
  expect(world.exists("ran")).toBe(false);
});

it("keeps only the mended version", async () => {
  const world = await worldWith([
    proposing("watch.list_dir() -- first"),
    proposing("watch.list_dir() -- second"),
  ]);
  const { plan } = await world.watch.addCheck("orders", "watch the orders");

  expect(plan.calls).toMatchObject([
    { preview: expect.stringMatching(/because it reads list_dir.*second/s) },
  ]);
});

describe.each(["observe", "act"])("from an agent that may %s", (authority) => {
  const files = {
    "agents/scout.md": agentFile(`authority: ${authority}\ntools: [list_dir, propose_check]`),
  };

  it("is a plan, gets no more than its author has, and overwrites nothing", async () => {
    const world = await worldWith([proposing("watch.list_dir()")], { files });
    const run = await world.watch.run("scout");

    expect(run.plan.calls[0].preview).toContain(
      '+authority: "observe"\n+only_hosts: []\n+tools: ["list_dir"',
    );

    world.write({ "probes/orders.lua": "-- mine" });

    await expect(world.watch.approve(run.id)).rejects.toThrow("is taken");
    expect([world.read("probes/orders.lua"), world.exists("agents/orders.md")]).toEqual([
      "-- mine",
      false,
    ]);
  });
});

it("reaches the host that the owner named, and no other, also once it is approved", async () => {
  const asked: string[] = [];

  const [named, other] = await Promise.all(
    ["named", "other"].map((name) =>
      serveOnLoopback((_request, response) => {
        asked.push(name);
        response.end("ok");
      }),
    ),
  );

  onTestFinished(async () => void (await Promise.all([named.close(), other.close()])));

  const hidden = `("${[...other.url].reverse().join("")}"):reverse()`;
  const code = `watch.fetch("${named.url}") if state.ran then watch.fetch(${hidden}) end state.ran = true`;
  const allow_hosts = [named, other].map(({ url }) => new URL(url).host);
  const world = await worldWith([proposing(code)], {
    settings: { fetch: { allow_hosts, only_hosts: ["*"] } },
  });

  await world.watch.approve((await world.watch.addCheck("orders", `watch ${named.url}`)).id);
  await world.tick(2, HOUR);

  expect(asked).toEqual(["named", "named", "named"]);
});
