import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openPortfolio } from "./world.js";

test("every file loads, and the budget funds the scheduled agents", async () => {
  const { watch } = await openPortfolio();
  const { agents, problems, warnings } = await watch.status();
  const portfolio = await watch.portfolio();

  expect({ problems, warnings }).toEqual({ problems: [], warnings: [] });
  expect(agents.map(({ name }) => name)).toEqual([
    "competitor",
    "db-cleanup",
    "digest",
    "errors",
    "research-scout",
    "security",
    "uptime",
  ]);
  expect(portfolio.daily_budget_usd).toBe(1);
  expect(portfolio.agents).toContainEqual(
    expect.objectContaining({ agent: "errors", admit: true }),
  );
});

test("uptime reports an error page served as 200, with no model", async () => {
  const { watch, pages, model, phone } = await openPortfolio();

  expect(await watch.run("uptime")).toMatchObject({ verdict: "all_clear" });

  pages["/health"] = "Database unavailable";

  expect(await watch.run("uptime")).toMatchObject({ verdict: "needs_attention" });
  expect(phone()).toContain("/health");
  expect(model.requests).toEqual([]);
});

test("errors hands the probe's finding to the model", async () => {
  const { watch, model, phone } = await openPortfolio("return watch.git_changes()");

  expect(await watch.run("errors")).toMatchObject({ status: "success" });
  expect(model.requests[0].prompt).toContain("payment timed out");
  expect(phone()).toContain("payment timed out");
});

test("security reads the commits, and can neither fetch nor act", async () => {
  const { watch } = await openPortfolio(`
    assert(not (watch.fetch or watch.exec or watch.edit_file))
    local file = watch.git_diff().files[1]
    return watch.finding({ key = "sql", severity = "major", title = file.path, detail = file.patch })`);

  expect(await watch.run("security")).toMatchObject({
    verdict: "needs_attention",
    findings: [{ title: "search.js", detail: expect.stringContaining("request.query.q") }],
  });
});

test("competitor notices a price cut", async () => {
  const { watch, pages, model, phone } = await openPortfolio();

  expect(await watch.run("competitor")).toMatchObject({ findings: [] });

  pages["/pricing"] = "Pro: $39";

  expect(await watch.run("competitor")).toMatchObject({ verdict: "minor_issues" });
  expect(model.requests.at(-1).prompt).toMatch(/\$39/);
  expect(phone()).toMatch(/\$39/);
});

test("db-cleanup deletes the expired sessions only after approval", async () => {
  const { watch, countSessions } = await openPortfolio(
    `return watch.exec("npm run prune-sessions")`,
  );
  const run = await watch.run("db-cleanup");

  expect(run).toMatchObject({
    status: "pending",
    findings: [{ title: "1200 expired sessions are in the database" }],
  });
  expect(countSessions()).toBe(1500);

  expect(await watch.approve(run.id)).toMatchObject({ status: "success" });
  expect(countSessions()).toBe(300);
});

test("digest finds the other agents' reports where its prompt says", async () => {
  const { watch, pages, model } = await openPortfolio(`
    return watch.read_file(watch.glob(".watchd/storage/reports/*.md").matches[1].path)`);

  pages["/health"] = "Database unavailable";
  await watch.run("uptime");

  expect(await watch.run("digest")).toMatchObject({
    status: "success",
    result: expect.stringMatching(/# uptime.*needs_attention/s),
  });
  expect(model.requests[0].prompt).toContain(".watchd/storage/reports/*.md");
});

test("research-scout writes its idea only after approval", async () => {
  const { watch, dir } = await openPortfolio(`
    local source = watch.read_file("agents/research-scout.md"):match("http://[^,]+")
    return watch.edit_file({ path = "research/idea.md", content = watch.fetch(source) })`);
  const idea = join(dir, "research/idea.md");
  const run = await watch.run("research-scout");

  expect(run.status).toBe("pending");
  expect(existsSync(idea)).toBe(false);

  await watch.approve(run.id);

  expect(readFileSync(idea, "utf8")).toBe("Shops are adding subscriptions.");
});
