import { expect, it } from "vitest";
import { agentFile, BIN, createProject } from "./watchd.js";

const files = {
  "agents/queue.md": agentFile("schedule: 5m\nprobe: probes/queue.lua", ""),
  "probes/queue.lua":
    'watch.finding{key="stuck", severity="major", title="Queue \\27[2J is stuck", detail="412 jobs wait"}',
};

it("shows an incident, and takes an acknowledgement and a snooze", async () => {
  const { watchd, json } = await createProject({ files });

  await watchd("run", "queue");

  const { stdout } = await watchd("incidents", "1");

  expect(stdout).toMatch(/is stuck.*incident 1.*Timeline.*Began: Queue.*Evidence.*412 jobs wait/s);
  expect(stdout).not.toContain("\u001b");
  expect((await watchd("status")).stdout).toMatch(/^Needs attention: Queue/);
  expect((await watchd("ack", "1")).stdout).toContain("acknowledged");
  expect((await watchd("snooze", "1", "4h")).stdout).toContain("snoozed, back in 4h");
  expect(await json("incidents", "--since", "1h")).toMatchObject([
    { id: "1", findings: [{ agent: "queue", key: "stuck" }] },
  ]);
  expect(await watchd("ack", "2")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no incident "2"'),
  });
});

it("is quiet around a command, whose output and exit code it passes on", async () => {
  const { watchd, json, write } = await createProject({ files });
  const inside = `"${process.execPath}" "${BIN}" quiet; echo "$1"; exit 3`;

  expect(await watchd("quiet", "--", "sh", "-c", inside, "sh", "--json")).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/^Quiet, ending in 2m.*\n--json\n$/),
  });
  expect(await json("quiet")).toEqual({ quiet_until: null });
  expect((await watchd("quiet", "30m", "--", "true")).code).toBe(2);

  write({ "watchd.yaml": "store: [" });
  expect(await watchd("quiet", "--", "echo", "deployed")).toMatchObject({
    code: 0,
    stdout: "deployed\n",
  });
});

it("is quiet only where there is a project", async () => {
  const { watchd } = await createProject({ files: { "scripts/deploy.sh": "" } });

  expect((await watchd("-C", "scripts", "quiet", "30m")).code).toBe(2);
  expect(await watchd("-C", "scripts", "quiet", "--", "true")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("no quiet window"),
  });
});

it("lists the runs since a time, without the quiet ones", async () => {
  const { watchd, json } = await createProject({ files });
  const { id } = await json("run", "queue");

  await watchd("up", "--once");

  expect(await json("logs", "--since", "1h")).toMatchObject([{ status: "quiet" }, { id }]);
  expect(await json("logs", "--no-quiet")).toMatchObject([{ id }]);
  expect(await json("logs", "--since", "2999-01-01")).toEqual([]);
});
