import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PROVIDERS } from "@watch/engine";
import { expect, it } from "vitest";
import { agentKeys, goalKeys } from "../../src/project/declarations/agent-keys.js";
import { BUILT_IN_PROBES } from "../../src/project/declarations/probe-keys.js";
import { SETTINGS_BY_TOPIC } from "../../src/project/declarations/settings-keys.js";
import { declarationsOf, section } from "../../src/project/declarations/shapes.js";
import { variablesOf } from "../../src/project/setting-variables.js";
import { load } from "./support.js";

const DOCS_DIR = join(import.meta.dirname, "../../../../docs");

const code = (text) => `\`${text}\``;

function table(heads, rows) {
  return [heads, heads.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}

function itemOf({ path, fallback, about }, variables = []) {
  const isEmpty = fallback === undefined || (typeof fallback === "object" && !fallback.length);
  const names = variables.length > 0 ? ` (${variables.map(code).join(", ")})` : "";

  return `- ${code(path.join("."))}${names}: ${about}${isEmpty ? "" : ` Default: ${code(fallback)}.`}`;
}

function keysList(schema) {
  return declarationsOf(schema)
    .map((declaration) => itemOf(declaration))
    .join("\n");
}

function settingsList(shape) {
  const items = declarationsOf(section(shape)).map((declaration) => {
    const names = variablesOf(declaration);
    const shown = names.filter((name, index) => index === 0 || name.startsWith("WATCHMAN_"));

    return itemOf(declaration, shown);
  });

  return items.join("\n");
}

const GENERATED = {
  settings: Object.entries(SETTINGS_BY_TOPIC)
    .map(([topic, shape]) => `## ${topic}\n\n${settingsList(shape)}`)
    .join("\n\n"),
  providers: table(
    ["Provider", "Key", "`sonnet` means"],
    Object.entries(PROVIDERS).map(([name, { keyVariables, aliases }]) => [
      code(name),
      keyVariables.map(code).join(" or ") || "none needed",
      aliases ? code(aliases.sonnet) : "",
    ]),
  ),
  agent: keysList(agentKeys),
  goal: keysList(goalKeys),
  ...Object.fromEntries(
    Object.entries(BUILT_IN_PROBES).map(([name, keys]) => [name, keysList(keys)]),
  ),
};

// After changing a declaration, run this file with `vitest -u`.
it.each(["settings.md", "agents.md", "models.md"])(
  "keeps the generated parts of %s current",
  async (page) => {
    const path = join(DOCS_DIR, page);

    const current = readFileSync(path, "utf8").replace(
      /(<!-- generated: (\w+) -->\n).*?(<!-- end -->)/gs,
      (_block, start, name, end) => `${start}\n${GENERATED[name]}\n\n${end}`,
    );

    await expect(current).toMatchFileSnapshot(path);
  },
);

it("loads every example in the docs", () => {
  const blocksOf = (page, language) =>
    [...readFileSync(join(DOCS_DIR, page), "utf8").matchAll(/```(\w+)\n(.*?)```/gs)]
      .filter((match) => match[1] === language)
      .map((match) => match[2]);

  const [goal, ...agents] = blocksOf("agents.md", "markdown").sort(
    (a, b) => b.includes("authority:") - a.includes("authority:"),
  );

  const project = load(
    {
      "watchd.yaml": blocksOf("settings.md", "yaml")[0],
      "goals/product.md": goal,
      "probes/orders.lua": blocksOf("guides/write-a-check.md", "lua")[0],
      "agents/orders.md": blocksOf("guides/write-a-check.md", "markdown")[0],
      ...Object.fromEntries(agents.map((text, index) => [`agents/a${index}.md`, text])),
    },
    { env: { TELEGRAM_BOT_TOKEN: "1:abc", DATABASE_URL: "postgres://db/shop" } },
  );

  expect(project.problems).toEqual([]);
  expect(project.agents.length).toBeGreaterThan(2);
});
