import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { healthChecks } from "../src/index.js";

const PAGE = join(import.meta.dirname, "../../../docs/checks.md");

const declarations = healthChecks.map(({ declaration }) => declaration);

/** A rule that several checks share is spelt out under the first of them. */
function describe({ title, needs, raises }) {
  const keysByText = new Map();

  for (const [key, rule] of Object.entries(raises)) {
    const first = declarations.find((other) => Object.values(other.raises).includes(rule));
    const text = first.title === title ? rule : `The rule is the same as for ${first.title}.`;

    keysByText.set(text, [...(keysByText.get(text) ?? []), `\`${key}\``]);
  }

  const items = [...keysByText].map(([text, keys]) => `- ${keys.join(", ")}: ${text}`);

  return [`### ${title}`, needs, items.join("\n")].filter(Boolean).join("\n\n");
}

// After changing a declaration, run this file with `vitest -u`.
it("keeps the list in checks.md current", async () => {
  const current = readFileSync(PAGE, "utf8").replace(
    /(<!-- generated: checks -->\n).*?(<!-- end -->)/s,
    (_block, start, end) => `${start}\n${declarations.map(describe).join("\n\n")}\n\n${end}`,
  );

  await expect(current).toMatchFileSnapshot(PAGE);
});
