import { join } from "node:path";
import { parse } from "yaml";
import { isMapping, type Variables } from "../../../project/input/references.js";
import { attempt, textAt } from "../host/reading.js";
import { expand } from "./expand.js";

export const RAILS_DATABASE_FILE = "config/database.yml";

const ERB_VARIABLE =
  /<%= *ENV(?:\[|\.fetch\()["'](\w+)["'](?:, *["']?([^"')]*)|\) *\{ *["']?([^"' }]*))?.*?%>/g;

/** The production database of a Rails application, as the `DB_*` variables that would describe it. */
export function readRailsDatabase(root: string, variables: Variables): Variables {
  const text = textAt(join(root, RAILS_DATABASE_FILE)).replace(
    ERB_VARIABLE,
    (_tag, name, argument, block) => `\${${name}:-${argument ?? block ?? ""}}`,
  );

  const { production } =
    attempt(() => parse(text, { schema: "failsafe", merge: true, logLevel: "error" })) ?? {};
  const settings = production?.primary ?? production;
  const parts = Object.entries(isMapping(settings) ? settings : {}).map(([key, value]) => [
    `DB_${key.toUpperCase()}`,
    String(value),
  ]);

  // A URL outranks the parts. What only Ruby can work out is not guessed.
  const isUsable =
    !("DATABASE_URL" in variables) &&
    !parts.some(
      ([name, value]) =>
        /HOST|PORT|USERNAME|PASSWORD|DATABASE/.test(name ?? "") && value?.includes("<%"),
    );

  return isUsable ? expand(Object.fromEntries(parts), variables) : {};
}
