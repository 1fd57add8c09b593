import { expect, it } from "vitest";
import { agentFile, createProject } from "./watchd.js";

const COMMAND = ["job", "invoices", "--", "sh", "-c", "echo out; echo err >&2; exit 3"];
const settings = { jobs: { invoices: "1h" }, logs: "off", tools: { introspect: false } };

it("passes a job's output and exit code on, and health then tells of its failure", async () => {
  const files = { "agents/health.md": agentFile("probe: builtin:health", "") };
  const { start } = await createProject({ files, settings });

  expect(await start(...COMMAND).ended).toEqual({ code: 3, stdout: "out\n", stderr: "err\n" });
  expect((await start("run").ended).stdout).toContain("invoices failed with exit code 3");
});

it.each([
  [
    "the store is unusable",
    { files: { ".watchd/watchd.db": "No database. ".repeat(100) }, settings },
  ],
  ["the settings do not load", { files: { "watchd.yaml": "jobs: [" } }],
])("runs the job all the same when %s", async (_case, setup) => {
  const { start } = await createProject(setup);

  expect(await start("job", "invoices", "--", "echo", "--json").ended).toEqual({
    code: 0,
    stdout: "--json\n",
    stderr: expect.stringContaining("its check-in was not recorded"),
  });
});

it("runs a job in the folder that -C names", async () => {
  const { start } = await createProject({ files: { "shop/note.txt": "here\n" } });

  expect(await start("-C", "shop", "job", "a", "--", "cat", "note.txt").ended).toMatchObject({
    code: 0,
    stdout: "here\n",
  });
});
