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

function typeOf(schema): string {
  const { type, items, properties, required = [] } = schema;
  const anyOf = Array.isArray(type) ? type.map((one) => ({ type: one })) : schema.anyOf;

  if (schema.enum || anyOf) {
    return (anyOf?.map(typeOf) ?? schema.enum.map((value) => `"${value}"`)).join(" or ");
  }

  if (type === "array") {
    const item = typeOf(items);

    return /^\w+ or /.test(item) ? `list of (${item})` : `list of ${item}`;
  }

  if (properties) {
    const fields = Object.entries(properties).map(
      ([name, field]) => `${name}${required.includes(name) ? "" : "?"}: ${typeOf(field)}`,
    );

    return `{${fields.join(", ")}}`;
  }

  return { object: "table", null: "nil" }[type] ?? type ?? "any";
}

function rangeOf({ minimum, maximum }) {
  const isLimit = (bound) => Math.abs(bound) < Number.MAX_SAFE_INTEGER;

  return `${isLimit(minimum) ? `, from ${minimum}` : ""}${isLimit(maximum) ? `, up to ${maximum}` : ""}`;
}

function describeArgument([name, schema]: [string, z.ZodType]) {
  const [input, output] = (["input", "output"] as const).map((io) =>
    z.toJSONSchema(schema, { io, unrepresentable: "any" }),
  );
  const { success, data } = schema.safeParse(undefined);
  const fallback = data === undefined ? "none" : `\`${JSON.stringify(data).replace("[]", "{}")}\``;

  return [
    `\`${name}\``,
    `\`${typeOf(output.enum ? output : input)}\`${rangeOf(input)}`,
    success ? fallback : "required",
  ];
}

function describeFunction(capability: Capability) {
  const rows = Object.entries<z.ZodType>(capability.args.shape).map(describeArgument);

  return [
    `### ${capability.name}`,
    `\`\`\`text\nwatch.${signatureOf(capability)}\n${capability.description}\n\`\`\``,
    ...(rows.length > 0 ? [table(["Argument", "Type", "Default"], rows)] : []),
  ].join("\n\n");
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

  const overview = groups
    .flatMap(({ functions }) => functions)
    .map((one) => [
      `[\`${one.name}\`](#${one.name})`,
      one.effect,
      ...grants.map((grant) => grant(one)),
    ]);

  const page = [
    `${introduction}${MARKER}`,
    "## Who gets what",
    table(["Function", "Effect", ...AUTHORITIES.map((name) => `\`${name}\``)], overview),
    ...groups.flatMap(({ heading, functions }) => [
      `## ${heading} functions`,
      ...functions.map(describeFunction),
    ]),
  ];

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
