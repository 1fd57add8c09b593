import { HIDDEN_CHARACTERS } from "@watch/testing/hidden-characters";
import { writeFiles } from "@watch/testing/scratch";
import { expect, it } from "vitest";
import { agentFile, createGatedSite, createSite, DISK_AGENT, inTurn, wordsOf } from "./site.js";

it("says what to do next on every empty page", async () => {
  const { read } = await createSite();

  expect(await read("/")).toContain("Not watching: no run has ended yet");
  expect(await read("/incidents")).toContain("No incident is open");
  expect(await read("/signals")).toContain("Nothing is measured yet");
  expect(await read("/inbox")).toContain("No plans are waiting");
  expect(await read("/runs")).toContain("No runs yet");
  expect(await read("/portfolio")).toContain("No runs in the last 30 days");
});

it("is not calm about a stopped scheduler, a failed run or a broken file", async () => {
  const { read, watch } = await createSite({
    "agents/blind.md": agentFile("schedule: 5m\nprobe: blind.lua", ""),
    "agents/typo.md": agentFile("gaet: true"),
    "blind.lua": 'error("no")',
  });

  await watch.run("blind");

  const page = await read("/");

  expect(wordsOf(page)).toMatch(/^Unable to check: blind .* \(and 1 more problem\)/);
  expect(wordsOf(page, "notices")).toContain("agents/typo.md");
  expect(wordsOf(page, "watch")).toContain("Scheduler Stopped");
  expect(wordsOf(page, "agents")).toMatch(/blind .*(Failed|Unable to check)/);
});

it("heads every page with the host's headline", async () => {
  const { read, watch } = await createSite({
    ...DISK_AGENT,
    "agents/disk.md": agentFile("schedule: 5m\nprobe: disk.lua", ""),
  });

  async function expectHeadline(start: string, ...morePaths: string[]) {
    const { text } = (await watch.status()).health;

    expect(text.startsWith(start), text).toBe(true);
    expect(wordsOf(await read("/")).slice(0, text.length)).toBe(text);

    for (const path of [
      "/incidents",
      "/signals",
      "/inbox",
      "/runs",
      "/portfolio",
      "/none",
      ...morePaths,
    ]) {
      expect(wordsOf(await read(path), "headline"), path).toBe(text);
    }
  }

  await watch.pause();
  await expectHeadline("Not watching: every agent is paused");

  const { id } = await watch.run("disk");

  await expectHeadline("Needs attention: Disk <b>full", `/runs/${id}`, "/incidents/1");
});

it("says that an approved plan failed, on its page and to a second approval", async () => {
  const { post, read, watch } = await createGatedSite("exit 3");
  const { id, plan } = await watch.run("fix");
  const execution = await watch.approve(id);
  const again = await post(`/runs/${id}/approve`, { digest: plan.digest });

  expect(wordsOf(await again.text())).toContain(`and failed in ${execution.id}. Call 1 failed`);
  expect(wordsOf(await read(`/runs/${id}`))).toContain("did not succeed. Call 1 failed");
});

it("says why a plan was superseded", async () => {
  const { dir, post, watch } = await createGatedSite();
  const { id, plan } = await watch.run("fix");

  writeFiles(dir, { "ran.txt": "" });

  const page = await (await post(`/runs/${id}/approve`, { digest: plan.digest })).text();

  expect(wordsOf(page)).toMatch(/Superseded.*The verify command passed .* so nothing ran/);
});

it.each([
  ["agents/fix.md", agentFile("gate: true", "Do something else."), "the agent has changed"],
  ["storage/notes.txt", "two", "has changed"],
])("offers no Approve once %s has changed", async (path, content, reason) => {
  const { dir, read, watch } = await createSite(
    { "agents/fix.md": agentFile("gate: true"), "storage/notes.txt": "one" },
    inTurn('watch.edit_file("storage/notes.txt", "one", "three")'),
  );
  const { id } = await watch.run("fix");

  expect(await read("/inbox")).toContain("/approve");

  writeFiles(dir, { [path]: content });

  for (const address of ["/inbox", `/runs/${id}`]) {
    expect(await read(address)).not.toContain("/approve");
    expect(wordsOf(await read(address))).toMatch(new RegExp(`Cannot run .*${reason}.* Reject`));
  }
});

it.each([
  [
    "## Looked at\n\n- Logs: 0 errors in \\[web\\] \\_app.log\n  - more",
    "Logs: 0 errors in [web] _app.log",
  ],
  ["**All** is `well` &amp; [calm](https://example.test).\nMore.", "All is well & calm."],
  ["# Only a heading", "Only a heading"],
])("sums up the report %j in plain words", async (text, summary) => {
  const { read, watch } = await createSite({ "agents/look.md": agentFile("") }, [{ text }]);

  await watch.run("look");

  expect(/"summary">(.*?)</.exec(await read("/runs"))[1]).toBe(summary.replace("&", "&amp;"));
});

it("filters runs by trouble, and by a day in the project's time zone", async () => {
  let now = Date.parse("2027-03-01T14:59:00Z");

  const files = {
    ...DISK_AGENT,
    "agents/fine.md": agentFile("probe: fine.lua", ""),
    "fine.lua": "watch.list_dir()",
    "agents/blind.md": agentFile("probe: blind.lua", ""),
    "blind.lua": 'error("no")',
  };
  const { read, watch } = await createSite(
    files,
    undefined,
    { timezone: "Asia/Tokyo" },
    { clock: { now: () => now } },
  );
  const agentsOn = async (path: string) =>
    (await read(path)).match(/(?<=run-row" href="\/runs\/)[a-z]+/g);

  for (const agent of ["disk", "fine", "blind"]) {
    await watch.run(agent);
    now += 60_000;
  }

  expect(await agentsOn("/runs?status=trouble")).toEqual(["blind", "disk"]);
  expect(await agentsOn("/runs?day=2027-03-01")).toEqual(["disk"]);
  expect(await agentsOn("/runs?day=2027-03-02")).toEqual(["blind", "fine"]);
});

it("approves only the plan that was shown, and words each refusal", async () => {
  const { post, watch } = await createGatedSite();
  const { id, plan } = await watch.run("fix");
  const stale = await post(`/runs/${id}/approve`, { digest: "another" });

  expect(stale.status).toBe(409);
  expect(await stale.text()).toContain("is not the one that was shown");

  await post(`/runs/${id}/reject`, { digest: plan.digest });

  const late = await post(`/runs/${id}/approve`, { digest: plan.digest });

  expect(await late.text()).toContain("was already rejected by dashboard");
});

it("shows the characters that a plan could hide behind", async () => {
  const { read, watch } = await createGatedSite("echo a\u202eb\u200bc\u00a0d\u{e0041}");

  await watch.run("fix");

  const page = await read("/inbox");

  expect(page.match(/U\+\w+/g)).toEqual(["U+202E", "U+200B", "U+00A0", "U+E0041"]);
  expect(page).not.toContain("\u202e");
});

it("spells out what the terminal and Telegram do", async () => {
  const column = (index) => HIDDEN_CHARACTERS.map((row) => row[index]).join("\n");
  const { read, watch } = await createGatedSite(column(0));

  await watch.run("fix");

  const [, html] = /<pre class="exact.*?>(.*?)<\/pre>/s.exec(await read("/inbox"));
  const text = html
    .replace(/<mark class="unseen">(.*?)<\/mark>/g, "⟨$1⟩")
    .replace(/<.*?>/g, "")
    .replaceAll("&#39;", "'")
    .replaceAll("&gt;", ">");

  expect(text).toBe(column(1));
});

it("renders a report's markdown, and nothing in it that loads or runs", async () => {
  const report = [
    "**bold** <script>alert(1)</script> <img src=x> [a](javascript:alert(1)) [b](/runs)",
    "![pixel](https://example.test/p.png) [ok](https://example.test/?a=1&b=2)",
    "[ERROR]: timeout",
    "3. ~5 in ~/app &amp; deploy.sh\n   www.example.test a@example.test\n4. ~~gone~~",
    "| a |\n|---|\n| `<i>` |",
  ].join("\n\n");
  const { read, watch } = await createSite({ "agents/look.md": agentFile("") }, [{ text: report }]);
  const page = await read(`/runs/${(await watch.run("look")).id}`);
  const [shown] = /<section id="report".*?<\/section>/s.exec(page);

  expect(page.slice(page.indexOf("<main"))).not.toMatch(/<(script|img)/);
  expect(shown).toContain("<strong>bold</strong> &lt;script&gt;");
  expect(shown).toContain("[ERROR]: timeout");
  expect(shown).toContain('<ol start="3"><li>~5 in ~/app &amp; deploy.sh<br/>www.example.test a@');
  expect(shown).toContain("<s>gone</s>");
  expect(shown).toContain("<td><code>&lt;i&gt;</code></td>");
  expect(shown.match(/(?<=href=")[^"]*/g)).toEqual([
    "https://example.test/p.png",
    "https://example.test/?a=1&amp;b=2",
  ]);
});

it("shows a report that nests too deeply as plain text", async () => {
  const text = `${"> ".repeat(500)}bottom`;
  const { read, watch } = await createSite({ "agents/look.md": agentFile("") }, [{ text }]);

  expect(await read(`/runs/${(await watch.run("look")).id}`)).toContain('"prose"><pre>&gt; &gt;');
});

it("pages through history without losing or repeating a run", { timeout: 180_000 }, async () => {
  const { read, watch } = await createSite(DISK_AGENT);
  const idsOn = (page: string) => page.match(/(?<=run-row" href="\/runs\/)[^"]+/g);

  for (let count = 0; count < 52; count += 1) {
    await watch.run("disk");
  }

  const first = await read("/runs");
  const second = await read(/rel="next" href="([^"]+)/.exec(first)[1]);
  const all = await watch.runs({ limit: 100 });

  expect([...idsOn(first), ...idsOn(second)]).toEqual(all.map(({ id }) => id));
  expect(second).not.toContain('rel="next"');
  expect(await read("/runs?status=error")).toContain("No run matches");
});

it("charts spend and useful outcomes, with the allocator's reason", async () => {
  const files = { "agents/look.md": agentFile("schedule: 1h\nbudget: 50") };
  const { read, watch } = await createSite(files, inTurn("return 1"), { daily_budget: 100 });

  await watch.rate((await watch.run("look")).id, "useful");

  const page = await read("/portfolio");

  expect(page).toContain("look: $0.0024</title>");
  expect(page).toContain("look: 1</title>");
  expect(page).toMatch(/(Funded|Held)<\/span><\/h3><p class="sentence">\w/);
  expect(page).not.toContain("NaN");
});
