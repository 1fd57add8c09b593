import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { healthChecks } from "../src/index.js";

const PAGE = join(import.meta.dirname, "../../../docs/checks.md");

function describe({ declaration: { title, needs, raises } }) {
  const keysByText = new Map();

  for (const [key, text] of Object.entries(raises)) {
    keysByText.set(text, [...(keysByText.get(text) ?? []), `\`${key}\``]);
  }

  const rows = [...keysByText].map(([text, keys]) => `| ${keys.join(", ")} | ${text} |`);
  const table = rows.length > 0 ? ["| Key | Raised when |\n| --- | --- |", ...rows].join("\n") : [];

  return [`### ${title}`, needs, table].flat().join("\n\n");
}

// After changing a declaration, run this file with `vitest -u`.
it("keeps the list in checks.md current", async () => {
  const current = readFileSync(PAGE, "utf8").replace(
    /(<!-- generated: checks -->\n).*?(<!-- end -->)/s,
    (_block, start, end) => `${start}\n${healthChecks.map(describe).join("\n\n")}\n\n${end}`,
  );

  await expect(current).toMatchFileSnapshot(PAGE);
});
