import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "@watch/testing/scratch";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { agentFile, createGatedSite, createSite, DISK_AGENT, inTurn } from "./site.js";

const executablePath = process.env.WATCH_TEST_CHROMIUM ?? "/usr/bin/chromium";
const hasChromium = existsSync(executablePath);

const WAIT_FOR_GO = "until test -f go; do sleep 0.1; done";

if (!hasChromium) {
  process.stderr.write(`Skipping browser tests: no ${executablePath}. Set WATCH_TEST_CHROMIUM.\n`);
}

describe.skipIf(!hasChromium)("in Chromium", { timeout: 120_000 }, () => {
  let browser: Browser;

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
  });

  afterAll(() => browser.close());

  async function visit(url: string, options = {}) {
    const page = await browser.newPage(options);

    onTestFinished(() => page.close());
    await page.goto(url);

    return page;
  }

  it("drops the token from the address, approves a plan and follows it live", async () => {
    const site = await createGatedSite(`${WAIT_FOR_GO}; echo ran >> ran.txt`);

    await site.watch.run("fix");

    const page = await visit(site.server.url);

    expect(page.url()).toBe(`${site.origin}/`);

    await page.getByRole("link", { name: "Inbox" }).click();
    await page.getByRole("button", { name: "Approve" }).click();
    await page.getByText("Live", { exact: true }).waitFor();
    writeFiles(site.dir, { go: "" });
    await page.getByRole("heading", { name: "After Passed" }).waitFor();

    expect(readFileSync(join(site.dir, "ran.txt"), "utf8")).toBe("ran\n");
  });

  it("follows a run that another watch started, and says when the server is gone", async () => {
    const site = await createSite(
      { "agents/slow.md": agentFile("tools: [default, exec]") },
      inTurn(`watch.exec("${WAIT_FOR_GO}")`, "It took a while."),
    );
    const page = await visit(site.server.url);
    const running = (await site.open()).run("slow");

    await page.locator(".strip a").click();
    await page.getByText(WAIT_FOR_GO).first().waitFor();
    writeFiles(site.dir, { go: "" });
    await running;
    await page.locator("#report").getByText("It took a while.").waitFor();

    await page.goto(site.origin);
    await site.server.close();
    await page.getByText("The dashboard is not answering").waitFor();
  });

  it("rates from the keyboard, but not while a note is typed", async () => {
    const files = {
      "agents/look.md": agentFile("goal: calm"),
      "goals/calm.md": agentFile("authority: observe"),
    };
    const site = await createSite(files, [{ text: "Something is odd." }], { daily_budget: 100 });
    const older = await site.watch.run("look");
    const newer = await site.watch.run("look");
    const page = await visit(site.server.url.replace("/?", "/inbox?"));

    await page.keyboard.type("ju");
    await page.getByText("Rated look useful").waitFor();
    await page.keyboard.press("Tab");
    await page.keyboard.press("Tab");
    await page.keyboard.type("unhelpful\n");
    await page.keyboard.press("Tab");
    await page.keyboard.press("h");
    await page.getByText("Nothing to rate").waitFor();

    expect((await site.watch.show(newer.id)).outcome).toBe("useful");
    expect((await site.watch.show(older.id)).outcome_ratings).toMatchObject([
      { value: "harmful", note: "unhelpful" },
    ]);
  });

  it("snoozes a finding without JavaScript", async () => {
    const site = await createSite(DISK_AGENT);

    await site.watch.run("disk");

    const page = await visit(site.server.url, { javaScriptEnabled: false });

    await page.getByRole("link", { name: "Disk <b>full" }).waitFor();
    await page.getByText("Snooze", { exact: true }).click();
    await page.getByRole("button", { name: "4 hours" }).click();
    await page.getByRole("button", { name: "Unsnooze" }).waitFor();

    expect(await site.watch.findings()).toMatchObject([{ state: "snoozed" }]);
  });

  it("fits every page on a phone, with no breach of its content policy", async () => {
    const site = await createGatedSite(`echo ${"long".repeat(100)}`);
    const { id } = await site.watch.run("fix");
    const page = await visit(site.server.url, { viewport: { width: 360, height: 740 } });
    const complain = vi.fn();

    page.on("console", (message) => complain(message.text())).on("pageerror", complain);

    for (const path of ["/", "/inbox", "/runs", `/runs/${id}`, "/portfolio"]) {
      await page.goto(site.origin + path);

      expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(360);
    }

    expect(complain.mock.calls).toEqual([]);
  });
});
