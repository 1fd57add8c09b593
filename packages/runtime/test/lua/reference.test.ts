import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type Capability, signatureOf } from "@watch/capabilities";
import { expect, test } from "vitest";
import { z } from "zod";
import { FUNCTION_NAMES } from "../../src/project/function-names.js";
import { createHelpers } from "../../src/run/toolbox/helpers.js";
import { functionsOf } from "./declared.js";

const PAGE = fileURLToPath(new URL("../../../../docs/lua-api.md", import.meta.url));
const MARKER =
  "<!-- Generated from the declarations by packages/runtime/test/lua/reference.test.ts. -->";

const AUTHORITIES = ["observe", "propose", "act"] as const;
const HELPERS = createHelpers({ now: Date.now, onOutput() {} }).map(({ name }) => name);

/** `propose` has every function by default. */
const everyFunction = (settings = {}) =>
  functionsOf({ authority: "propose", tools: ["default"] }, settings);

function table(head: string[], rows: string[][]) {
  return [head, head.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}

/** What the signature and the description leave unsaid: a default, and an upper limit. */
function describeArgument([name, schema]: [string, z.ZodType]) {
  const { maximum } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  const { data } = schema.safeParse(undefined);
  const isTelling = name !== "page" && Boolean(data) && !Array.isArray(data);

  const facts = [
    isTelling && `defaults to \`${data}\``,
    maximum < Number.MAX_SAFE_INTEGER && `is at most ${maximum}`,
  ].filter(Boolean);

  return facts.length > 0 ? [`\`${name}\` ${facts.join(" and ")}.`] : [];
}

function describeFunction(capability: Capability) {
  const description = capability.description.replaceAll(/[*<[]/g, "\\$&").replace(/\.?$/, ".");
  const facts = Object.entries<z.ZodType>(capability.args.shape).flatMap(describeArgument);

  return [`- \`${signatureOf(capability)}\`:`, description, ...facts].join(" ");
}

async function grantsUnder(authority: (typeof AUTHORITIES)[number]) {
  const byDefault = await functionsOf({ authority, tools: ["default"] });
  const whenNamed = await functionsOf({ authority, tools: FUNCTION_NAMES });

  return ({ name, effect }: Capability) => {
    const has = (functions: readonly Capability[]) => functions.some((one) => one.name === name);

    if (!has(byDefault)) {
      return has(whenNamed) ? "if `tools` names it" : "absent";
    }

    if (name === "open_pr" && authority === "act") {
      return "recorded in a plan, unless `tools` names it";
    }

    return effect === "act" && (authority === "propose" || name === "propose_check")
      ? "recorded in the plan"
      : "runs";
  };
}

test("docs/lua-api.md is current (update it with `vitest -u`)", async () => {
  const [introduction] = readFileSync(PAGE, "utf8").split(MARKER);
  const declared = await everyFunction();
  const grants = await Promise.all(AUTHORITIES.map(grantsUnder));

  const groups = Object.entries({ read: "Read", note: "Note", act: "Act" }).map(
    ([effect, heading]) => ({
      heading,
      functions: declared.filter((capability) => capability.effect === effect),
    }),
  );

  const acts = declared
    .filter(({ effect }) => effect === "act")
    .map((one) => [`\`${one.name}\``, ...grants.map((grant) => grant(one))]);

  const page = [
    `${introduction}${MARKER}`,
    ...groups.flatMap(({ heading, functions }) => [
      `## ${heading} functions`,
      functions.map(describeFunction).join("\n"),
    ]),
    "Read and note functions run under every authority. Act functions depend on it:",
    table(["Function", ...AUTHORITIES.map((name) => `\`${name}\``)], acts),
  ];

  for (const one of declared.filter(({ effect }) => effect !== "act")) {
    expect(grants.map((grant) => grant(one))).toEqual(["runs", "runs", "runs"]);
  }

  await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot(PAGE);
});

test("the kill switches are the declared functions", async () => {
  const declared = (await everyFunction())
    .map(({ name }) => name)
    .filter((name) => !HELPERS.includes(name));

  // `mcp` switches the functions that an agent's servers declare.
  expect(FUNCTION_NAMES.toSorted()).toEqual([...declared, "mcp"].sort());
});

test("each kill switch takes its function away", async () => {
  const tools = Object.fromEntries(FUNCTION_NAMES.map((name) => [name, false]));

  expect((await everyFunction({ tools })).map(({ name }) => name)).toEqual(HELPERS);
});
