import { describe, expect, it } from "vitest";
import { numberedLines, telegram, textsOf } from "./support/channels.js";

async function sent(markdown: string, title?: string) {
  const { fake, reporter } = await telegram();
  const delivery = await reporter.send({ markdown, title });

  expect(fake.violations).toEqual([]);
  expect(delivery.status).toBe("delivered");

  return { messages: fake.messages, texts: textsOf(fake), notes: delivery.notes };
}

describe("formatting", () => {
  it.each([
    ["# A\n## B\n### C\n#### D", "<b>■ A</b>\n\n<b>B</b>\n\n<b><i>C</i></b>\n\n<i>D</i>"],
    ["**a `b` c** ~~d~~", "<b>a </b><code>b</code><b> c</b> <s>d</s>"],
    ["- a\n  - b\n    1. c\n- [x] d", "• a\n   ◦ b\n      1. c\n• ☑ d"],
    ["3. a\n4. b", "3. a\n4. b"],
    ["> a\n>\n> > b", "<blockquote>a\n\n» b</blockquote>"],
    ["```sh\na && b\n```", '<pre><code class="language-sh">a &amp;&amp; b</code></pre>'],
    ['```"><b>\nx\n```', '<pre>"&gt;&lt;b&gt;\nx</pre>'],
    ["[`a`](https://x.test/?a=1&b=2)", '<a href="https://x.test/?a=1&amp;b=2">a</a>'],
    ["| a | n |\n|---|--:|\n| disk | 91 |", "<pre>a      n\n────  ──\ndisk  91</pre>"],
    ["\uFEFF## a\r\nb\r\n", "<b>a</b>\n\nb"],
  ])("renders %j", async (markdown, html) => {
    const { messages } = await sent(markdown);

    expect(messages).toMatchObject([{ html, showsLinkPreview: false }]);
  });

  it.each([
    ['<b>a</b> <a href="x">b</a><!-- c -->', '<b>a</b> <a href="x">b</a><!-- c -->'],
    ["<script>\nalert(1)\n</script>", "<script>\nalert(1)\n</script>"],
    ["[ERROR]: timeout", "[ERROR]: timeout"],
    ["from ~5ms to 9ms~", "from ~5ms to 9ms~"],
    ["a &amp; b &#38;lt; &nope;", "a & b &lt; &nope;"],
    ["[me](tg://user?id=1)", "me (tg://user?id=1)"],
    ["[app](http://localhost/up)", "app (http://localhost/up)"],
    ["![](https://x.test/a.png)", "https://x.test/a.png"],
    ["| cmd |\n|-|\n| `ps | wc` |", "| cmd |\n|-|\n| `ps | wc` |"],
    ["\u001b[31m \ud800 \u202e 👩‍💻", "⟨U+001B⟩[31m ⟨U+D800⟩ ⟨U+202E⟩ 👩‍💻"],
    [" \u200b\n", "(no text)"],
  ])("shows %j as text", async (markdown, text) => {
    expect((await sent(markdown)).texts).toEqual([text]);
  });

  it("lists the rows of a table that is too wide for a phone", async () => {
    const cause = "a deadlock on the orders table during the nightly import";
    const { texts } = await sent(`| Job | Cause |\n|-|-|\n| sync | ${cause} |`);

    expect(texts).toEqual([`• Job: sync\n   Cause: ${cause}`]);
  });

  it("mentions nobody", async () => {
    const { messages, texts } = await sent("@admin, @**boss**, &#64;root", "For @owner");

    expect(texts[0]).toContain("@admin, @boss, @root");
    expect(messages[0].mentions).toEqual([]);
  });
});

describe("splitting", () => {
  it("reopens a long code block in each piece, and sends each line once", async () => {
    const lines = numberedLines(300, (n) => `worker-${n}: Map<string, Job> drained && idle`);
    const { messages } = await sent(`\`\`\`log\n${lines.join("\n")}\n\`\`\``);

    expect(messages.length).toBeGreaterThan(1);
    expect(messages.flatMap((message) => message.text.split("\n"))).toEqual(lines);

    for (const message of messages) {
      expect(message.entities).toMatchObject([{ tag: "pre", language: "log" }]);
    }
  });

  it.each(["\n", " ", "\n- "])("keeps all of 400 long links joined by %j", async (separator) => {
    const urls = numberedLines(400, (n) => `https://x.test/${n}/`.padEnd(120, "p"));
    const { messages, notes } = await sent(
      urls.map((url, n) => `[a ${n}](${url})`).join(separator),
    );
    const links = messages.flatMap((message) => message.entities);

    expect(links.map((link) => link.href)).toEqual(urls);
    expect(notes).toEqual([]);
  });

  it("formats a long paragraph of ordinary log lines", async () => {
    const lines = numberedLines(600, (n) => `**job_${n}** ran sync_order_items in 2 * 3 ms`);
    const { texts, notes } = await sent(lines.join("\n"));

    expect(notes.join()).not.toContain("intricate");
    expect(texts[0]).toMatch(/^job_0 ran sync_order_items/);
  });

  it("stays within 100 entities", async () => {
    const { messages } = await sent("**a** ".repeat(250));

    expect(messages.flatMap((message) => message.entities)).toHaveLength(250);
  });

  it("cuts no emoji in two", async () => {
    const { texts } = await sent("👩‍💻".repeat(2000));

    expect(texts.map((text) => text.replaceAll("👩‍💻", ""))).toEqual(["", "", ""]);
  });

  it("leads every piece with the title, on one line", async () => {
    const { texts } = await sent(numberedLines(400).join("\n"), "web-1\n<health>");

    expect(texts.map((text) => text.split("\n")[0])).toEqual(Array(3).fill("web-1 <health>"));
  });

  it("cuts at 64 KB, between characters, and says so", async () => {
    const { texts, notes } = await sent("€".repeat(30_000));

    expect(texts.join("")).toBe(`${"€".repeat(21_845)}\n[truncated 24465 bytes]`);
    expect(notes).toEqual([expect.stringMatching(/^Note: .*64 KB.*shorter/)]);
  });

  it("stops at 20 messages, and says so", async () => {
    const { texts, notes } = await sent("**a**\n\n".repeat(3000));

    expect(texts).toHaveLength(20);
    expect(texts[19]).toMatch(/\[truncated \d+ bytes\]$/);
    expect(notes).toEqual([expect.stringMatching(/^Note: .*20 messages/)]);
  });

  it.each([
    ["quotes", `${">".repeat(30_000)} end`],
    ["lists", `${"- ".repeat(15_000)}end`],
    ["emphasis", `${"*".repeat(30_000)}end${"*".repeat(30_000)}`],
    ["unmatched stars", ":@*a".repeat(4000)],
    ["unmatched tildes", "~www.".repeat(4000)],
    ["brackets", `${"[a](".repeat(15_000)}end`],
    ["cells", `${"|a".repeat(3000)}\n${"|-".repeat(3000)}\n${"b\n".repeat(3000)}end`],
  ])("sends runaway %s as written", async (_, markdown) => {
    const { texts, notes } = await sent(markdown);

    expect(texts.join("").replace(/\s/g, "")).toBe(markdown.replace(/\s/g, ""));
    expect(notes).toEqual([expect.stringMatching(/^Note: .*too intricate/)]);
  });
});
