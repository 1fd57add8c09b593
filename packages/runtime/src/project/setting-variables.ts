import { settingsKeys } from "./declarations/settings-keys.js";
import { type Declaration, declarationsOf } from "./declarations/shapes.js";
import type { Variables } from "./input/references.js";
import { didYouMean } from "./input/suggest.js";

/** A setting that a variable gives. */
export interface VariableSetting {
  name: string;
  path: readonly string[];
  value: string;
}

/** The variables of a setting, strongest first. */
export function variablesOf({ path, isText, watchman }: Declaration): string[] {
  const own = `WATCHD_${path.join("_").replace(/\W/g, "_").toUpperCase()}`;
  const inherited = watchman ? [`WATCHD_${watchman}`, `WATCHMAN_${watchman}`] : [];

  return isText ? [...new Set([own, ...inherited])] : [];
}

/** Laravel's `.env` files write "no value" as `null` or `(empty)`. */
function isSet(value = ""): boolean {
  return !/^(|null|\(null\)|\(empty\))$/i.test(value.trim());
}

export function readSettingVariables(
  variables: Variables,
  functionNames: readonly string[],
): { given: VariableSetting[]; warnings: string[] } {
  const switches = functionNames.map((name) => ({ path: ["tools", name], isText: true }));
  const declarations = [...declarationsOf(settingsKeys), ...switches];
  const known = declarations.flatMap(variablesOf);

  const given = declarations.flatMap((declaration) => {
    const name = variablesOf(declaration).find((one) => isSet(variables[one]));

    return name ? [{ name, path: declaration.path, value: variables[name] ?? "" }] : [];
  });

  // Other names with these prefixes are the owner's own, or ones that `notify` is given.
  const warnings = Object.keys(variables)
    .filter((name) => /^WATCH(D|MAN)_/.test(name) && !known.includes(name))
    .flatMap((name) => {
      const hint = didYouMean(name, known);

      return hint ? [`${name} is not a setting.${hint}`] : [];
    });

  return { given, warnings };
}
