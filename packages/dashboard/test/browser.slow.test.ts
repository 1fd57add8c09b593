import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { serveOnLoopback } from "@watch/testing/loopback";
import { writeFiles } from "@watch/testing/scratch";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { serveDashboard } from "../src/index.js";
import {
  agentFile,
  createBrokenSite,
  createGatedSite,
  createSite,
  DISK_AGENT,
  inTurn,
  TOKEN,
} from "./site.js";

const executablePath = process.env.WATCH_TEST_CHROMIUM ?? "/usr/bin/chromium";
const hasChromium = existsSync(executablePath);

const WAIT_FOR_GO = "until test -f go; do sleep 0.1; done";

if (!hasChromium) {
  process.stderr.write(`Skipping browser tests: no ${executablePath}. Set WATCH_TEST_CHROMIUM.\n`);
}

async function createUnratedSite(runs: number, moreFiles = {}) {
  const files = {
    "agents/look.md": agentFile("goal: calm"),
    "goals/calm.md": agentFile("authority: observe"),
    ...moreFiles,
  };
  const site = await createSite(files, [{ text: "Something is odd." }], { daily_budget: 100 });

  for (let count = 0; count < runs; count += 1) {
    await site.watch.run("look");
  }

  return site;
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

    expect(page.url().replace(/\w{32}$/, "…")).toBe(`${site.origin}/?session=…`);

    await page.getByRole("link", { name: "Inbox" }).click();
    await page.getByRole("button", { name: "Approve" }).click();
    await page.getByText("Live", { exact: true }).waitFor();
    writeFiles(site.dir, { go: "" });
    await page.getByRole("heading", { name: "After Passed" }).waitFor();

    expect(readFileSync(join(site.dir, "ran.txt"), "utf8")).toBe("ran\n");
  });

  it.each([true, false])(
    "gives another server on this host nothing that opens it (script: %s)",
    async (javaScriptEnabled) => {
      const site = await createGatedSite();
      const received = [];
      const other = await serveOnLoopback((request, response) => {
        received.push(request.headers);
        response.setHeader("content-type", "text/html").end("Another application");
      });

      onTestFinished(() => other.close());

      const { id, plan } = await site.watch.run("fix");
      const page = await visit(site.server.url, { javaScriptEnabled });

      await page.getByRole("link", { name: "Inbox" }).first().click();
      await page.getByRole("button", { name: "Approve" }).waitFor();

      const inbox = page.url();

      // As a link does, so that a referrer is sent.
      await page.evaluate((address) => location.assign(address), other.url);
      await page.getByText("Another application").waitFor();

      const [{ cookie }] = received;
      const secret = cookie.split("=")[1];
      const headers = { cookie, origin: site.origin, authorization: `Bearer ${secret}` };
      const query = `?token=${secret}&session=${secret}`;
      const body = new URLSearchParams({ digest: plan.digest });

      expect(JSON.stringify(received)).not.toContain(TOKEN);
      expect(JSON.stringify(received)).not.toContain(new URL(inbox).searchParams.get("session"));
      expect(await page.evaluate(() => localStorage.length)).toBe(0);
      expect((await fetch(`${site.origin}/inbox${query}`, { headers })).status).toBe(401);
      expect(
        (
          await fetch(`${site.origin}/runs/${id}/approve${query}`, {
            method: "POST",
            headers,
            body,
          })
        ).status,
      ).toBe(401);
      expect((await site.watch.show(id)).status).toBe("pending");

      // The owner is still let in: with the script, even at an address that was typed.
      await page.goto(javaScriptEnabled ? `${site.origin}/inbox` : inbox, { waitUntil: "commit" });
      await page.getByRole("button", { name: "Approve" }).click();
      await expect
        .poll(() => existsSync(join(site.dir, "ran.txt")), { timeout: 20_000 })
        .toBe(true);
    },
  );

  it("keeps the Inbox's headline true, and tells a stopped server from a new token", async () => {
    const site = await createSite(DISK_AGENT);
    const page = await visit(site.server.url.replace("/?", "/inbox?"));

    await site.watch.run("disk");
    await page.getByText("Needs attention: Disk <b>full").waitFor();
    await site.server.close();
    await page.getByText("The dashboard is not answering").waitFor();

    expect(await page.locator("#headline").isVisible()).toBe(false);

    onTestFinished(
      (await serveDashboard(site.watch, { port: Number(new URL(site.origin).port) })).close,
    );
    await page.getByText("token has changed").waitFor();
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

    await page.getByRole("link", { name: "Overview" }).click();
    await page.getByText("Watch itself").waitFor();
    await site.server.close();
    await page.getByText("The dashboard is not answering").waitFor();
  });

  it("rates from the keyboard, but not while a note is typed", async () => {
    const site = await createUnratedSite(2);
    const [newer, older] = await site.watch.runs();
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

  it("keeps the rating keys that are pressed while one is saving", async () => {
    const { watch, server } = await createUnratedSite(3);
    const page = await visit(server.url.replace("/?", "/inbox?"));
    let typing: Promise<void>;

    await page.route(/\/rate/, (route) => typing.then(() => route.continue()));
    typing = page.keyboard.type("juhn");
    await page.getByText("Nothing to rate").waitFor();

    expect((await watch.runs()).map(({ outcome }) => outcome)).toEqual([
      "useful",
      "harmful",
      "neutral",
    ]);
  });

  it("draws charts, and answers a question on the incident's page", async () => {
    const site = await createBrokenSite([{ text: "Roll it back." }]);
    const page = await visit(site.server.url);

    await page.getByRole("link", { name: "Signals", exact: true }).click();
    await page.locator("watch-chart .u-over").hover();
    await page
      .locator("watch-chart output")
      .getByText(/^1 Mar 0\d:\d\d: 4/)
      .waitFor();

    await page.getByRole("link", { name: "Incidents" }).click();
    await page.locator(".incident-row").click();
    await page.getByLabel("Question").fill("What now?");
    await page.getByRole("button", { name: "Ask" }).click();
    await page.locator("#answer").getByText("Roll it back.").waitFor();
  });

  it("covers no button on a phone, with a menu or a toast", async () => {
    const site = await createUnratedSite(3, DISK_AGENT);

    await site.watch.run("disk");

    const page = await visit(site.server.url.replace("/?", "/incidents/1?"), {
      viewport: { width: 360, height: 400 },
    });

    const covered = (selector: string) =>
      page
        .locator(selector)
        .first()
        .evaluate((cover) => {
          const box = cover.getBoundingClientRect();
          const belowBar = document.querySelector(".topbar").getBoundingClientRect().bottom;

          return [...document.querySelectorAll("button, summary, #tabs a")]
            .filter((button) => !cover.contains(button) && button.checkVisibility())
            .filter((button) => {
              const { top, bottom, left, right } = button.getBoundingClientRect();

              return (
                Math.max(top, belowBar) < box.bottom &&
                bottom > box.top &&
                left < box.right &&
                right > box.left
              );
            })
            .map((button) => button.textContent);
        });

    await page.getByText("Snooze", { exact: true }).first().click();

    expect(await covered(".menu[open] > div")).toEqual([]);

    await page.getByRole("link", { name: "Inbox" }).click();
    await page.getByRole("button", { name: "Useful" }).first().click();
    await page.getByText("Rated look useful").waitFor();

    expect(await covered("#toast")).toEqual([]);
  });

  it("snoozes a finding without JavaScript", async () => {
    const site = await createSite(DISK_AGENT);

    await site.watch.run("disk");

    const page = await visit(site.server.url, { javaScriptEnabled: false });

    await page.getByRole("link", { name: "Disk <b>full" }).click();
    await page.locator("#findings").getByText("Snooze", { exact: true }).click();
    await page.getByRole("button", { name: "4 hours" }).click();
    await page.getByRole("button", { name: "Unsnooze" }).waitFor();

    expect(await site.watch.findings()).toMatchObject([{ state: "snoozed" }]);
  });

  it("fits every page on a phone, with no breach of its content policy", async () => {
    const site = await createBrokenSite(inTurn(`watch.exec("echo ${"long".repeat(100)}")`));

    writeFiles(site.dir, { "agents/fix.md": agentFile("gate: true") });

    const { id } = await site.watch.run("fix");
    const page = await visit(site.server.url, { viewport: { width: 360, height: 740 } });
    const complain = vi.fn();

    page.on("console", (message) => complain(message.text())).on("pageerror", complain);

    for (const path of [
      "/",
      "/inbox",
      "/runs",
      `/runs/${id}`,
      "/portfolio",
      "/incidents",
      "/incidents/1",
      "/signals",
    ]) {
      await page.goto(site.origin + path + new URL(page.url()).search, {
        waitUntil: "networkidle",
      });

      expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(360);
    }

    expect(complain.mock.calls).toEqual([]);
  });
});
