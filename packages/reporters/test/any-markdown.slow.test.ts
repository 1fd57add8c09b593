import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { ntfy, slack, telegram } from "./support/channels.js";

vi.mock("node:timers/promises", () => ({ setTimeout: async () => {} }));

const RUNS = { seed: 3, numRuns: 80 };
const WORD = Symbol("a word that occurs once");

const SYNTAX = [
  ...'* ** _ __ ~ ~~ ` `` [ ] ( ) ]( ![ ]: < > & | \\ " @ &amp; &#0; <b> </b> <!-- <pre>'.split(
    " ",
  ),
  ...[" ", "\n", "\n\n", "\r\n", "\t", "\n# ", "\n> ", "\n- ", "\n  - ", "\n1. ", "\n- [x] "],
  ...["\n```", "\n```\n", "\n    ", "\n---\n", "\n|-|-|\n", "\n|", "](https://x.test/a)"],
  ...["https://x.test/", "<!channel>", "@here", "👩‍💻", "語", "\ud83d", "\u202e", "\0"],
];

const fragment = fc.oneof(
  { weight: 10, arbitrary: fc.constantFrom(...SYNTAX) },
  { weight: 5, arbitrary: fc.constant(WORD) },
  { weight: 1, arbitrary: fc.string({ unit: "binary" }) },
);

/** Fragments in any order, repeated until many documents need several pieces. */
const document = fc
  .tuple(fc.array(fragment, { maxLength: 40, size: "max" }), fc.constantFrom(1, 1, 60))
  .map(([fragments, times]) => {
    const words: string[] = [];
    const nextWord = () => words[words.push(`w${words.length}z`) - 1];
    const parts = Array(times).fill(fragments).flat();

    return { markdown: parts.map((part) => (part === WORD ? nextWord() : part)).join(""), words };
  });

describe.each([
  ["telegram", telegram],
  ["slack", slack],
  ["ntfy", ntfy],
])("%s", (_, open) => {
  it("accepts every piece of any markdown, with no word lost and nobody mentioned", async () => {
    const { fake, reporter } = await open();
    let splitCount = 0;

    const property = fc.asyncProperty(document, async ({ markdown, words }) => {
      const { status, notes } = await reporter.send({ markdown });
      const messages = fake.messages.splice(0);

      // An address is not in the text, but it has arrived. A code block's language is not shown.
      const languages = markdown.match(/(```|~~~)[ \t]*[\w+#.-]+(?=[ \t]*[\r\n])/g)?.join() ?? "";
      const shown = messages.map((message) => message.text).join("") + JSON.stringify(messages);
      const lost = words.filter((word) => !shown.includes(word) && !languages.includes(word));

      splitCount += Number(messages.length > 1);

      expect(fake.violations.splice(0)).toEqual([]);
      expect(status).toBe("delivered");
      expect(messages.flatMap((message) => message.mentions ?? [])).toEqual([]);
      expect(notes.join().includes("20 messages") ? [] : lost).toEqual([]);
    });

    await fc.assert(property, RUNS);
    expect(splitCount).toBeGreaterThan(5);
  });

  it.each(["@ ", "&", "語", "\\"])(
    "has room for text under a title and link of %j",
    async (unit) => {
      const { fake, reporter } = await open();
      const long = unit.repeat(300);
      const markdown = `[first](https://x.test/?${unit.trim().repeat(980)}a) last`;
      const exhibit = { title: long, text: "reboot" };

      const { notes } = await reporter.send({ title: long, markdown, exhibit });

      expect(notes).toEqual([]);
      expect(fake.messages.map((message) => message.text).join()).toMatch(/first.*last.*reboot/s);
    },
  );

  it("accepts any title and exhibit", async () => {
    const { fake, reporter } = await open();
    const text = fc
      .tuple(fc.array(fc.constantFrom(...SYNTAX)), fc.constantFrom(1, 400))
      .map(([parts, times]) => parts.join("").repeat(times));

    const property = fc.asyncProperty(text, text, text, async (title, name, content) => {
      const exhibit = { title: name, text: content };
      const { status } = await reporter.send({ title, markdown: content, exhibit });

      expect(fake.violations.splice(0)).toEqual([]);
      expect(status).toBe("delivered");
      expect(fake.messages.splice(0).length).toBeLessThanOrEqual(20);
    });

    await fc.assert(property, { ...RUNS, numRuns: 25 });
  });
});

it("shows an exhibit from which its exact text can be read back", async () => {
  const { fake, reporter } = await telegram();
  const character = fc.oneof(
    fc.constantFrom(...SYNTAX, "⟨U+0041⟩"),
    fc.string({ unit: "binary", maxLength: 2 }),
  );

  const property = fc.asyncProperty(fc.string({ unit: character }), async (text) => {
    await reporter.send({ markdown: "", title: "a", exhibit: { title: "b", text } });

    const shown = fake.messages.pop()?.text.slice("a — b\n\n".length);
    const read = shown?.replace(/⟨U\+(\w+)⟩/g, (_, hex) => String.fromCodePoint(+`0x${hex}`));

    expect(read).toBe(text);
  });

  await fc.assert(property, RUNS);
});
