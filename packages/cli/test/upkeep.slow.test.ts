import { expect, test } from "vitest";
import { createProject, inTurn } from "./watchd.js";

test("prompt writes the prompt that agents then use, and overwrites nothing", async () => {
  const project = await createProject({ model: [{ text: "Done." }] });

  expect(await project.json("prompt")).toEqual({ file: "prompts/system.md", created: true });
  expect(project.read("prompts/system.md")).toContain("{api}");

  project.write({ "prompts/system.md": "My own words. {api}" });

  expect(await project.watchd("prompt")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("untouched"),
  });

  await project.watchd("ask", "anything");

  expect(project.model.requests[0].system).toMatch(/^My own words\. watch\./);
  expect((await project.watchd("-C", "nowhere", "prompt")).code).toBe(2);
});

test("import doubles nothing across processes, and exits 1 for a bad file", async () => {
  const runs = Array.from({ length: 120 }, (_, index) => [
    `runs/old_${index}.json`,
    JSON.stringify({
      agent: "old",
      status: index ? "success" : "pending",
      cost_usd: 0.01,
      started_at: "2024-05-01T10:00:00Z",
    }),
  ]);
  const project = await createProject({ files: Object.fromEntries(runs) });
  const [first, second] = await Promise.all([
    project.json("import"),
    project.json("import", "runs"),
  ]);

  expect(first.imported + second.imported).toBe(120);
  expect([...first.expired, ...second.expired]).toEqual(["old_0"]);
  expect(await project.json("logs", "-n", "500")).toHaveLength(120);

  project.write({ "runs/bad\u001b[2J.json": "{" });

  const { code, stdout } = await project.watchd("import");

  expect(code).toBe(1);
  expect(stdout).toContain("Already there: 120.");
  expect(stdout).toContain("bad<U+001B>[2J.json: it is not JSON");
});

test("doctor exits 0 on warnings, and 1 on a failed check", async () => {
  const project = await createProject();

  expect(await project.watchd("doctor")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("→ Set heartbeat_url"),
  });

  project.write({ "watchd.yaml": "modle: x\n" });

  const { code, stdout } = await project.watchd("doctor", "--json");

  expect(code).toBe(1);
  expect(JSON.parse(stdout)[0]).toMatchObject({ area: "settings", status: "failed" });
});

test("doctor calls the model only with --spend", async () => {
  const project = await createProject({ model: inTurn("return 6 * 7") });

  await project.watchd("doctor");
  expect(project.model.requests).toEqual([]);

  expect((await project.watchd("doctor", "--spend")).code).toBe(0);
  expect(await project.json("logs")).toMatchObject([{ agent: "ask", cost_usd: 0.00024 }]);
});
