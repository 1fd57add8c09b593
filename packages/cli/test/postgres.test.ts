import { describeWithServer, scratchDatabase } from "@watch/testing/servers";
import { expect, it } from "vitest";
import { createProject, until } from "./watchd.js";

const OLD_RUN = {
  id: "scout_2026-07-11_041500",
  agent: "scout",
  status: "success",
  result: "Acme cut its prices.",
  cost_usd: 0.04,
  started_at: "2026-07-11T04:15:00Z",
  duration_ms: 4_200_000_000,
};

describeWithServer("postgres", "a project on Postgres", () => {
  it("passes doctor, imports once, and shows the history on the dashboard", async () => {
    const { url } = await scratchDatabase("postgres");

    const { watchd, json, start, exists } = await createProject({
      settings: { store: url, daily_budget: 1 },
      files: { "runs/old.json": JSON.stringify(OLD_RUN) },
    });

    expect(await json("doctor")).toContainEqual(
      expect.objectContaining({ area: "store", message: expect.stringContaining("Postgres") }),
    );
    expect((await watchd("import")).stdout).toContain("Imported 1 run");
    expect((await watchd("import")).stdout).toContain("Imported 0 runs");
    expect(exists(".watchd/watchd.db")).toBe(false);

    const { output } = start("ui", "--port", "0");

    await until(() => expect(output.stdout).toContain("\n"));

    const home = new URL(output.stdout.split("\n")[0]);
    const get = (path: string) => fetch(new URL(path + home.search, home));

    for (const path of ["/", "/inbox", "/runs", "/portfolio"]) {
      expect((await get(path)).status).toBe(200);
    }

    expect(await (await get(`/runs/${OLD_RUN.id}`)).text()).toContain(OLD_RUN.result);
  });
});
