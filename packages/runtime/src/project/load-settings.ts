import { join, sep } from "node:path";
import { parse as parseDotEnv } from "dotenv";
import { settingsKeys } from "./declarations/settings-keys.js";
import { readExtraCertificates, withAbsoluteCaPath } from "./extra-certificates.js";
import { faultInFunctionName } from "./function-names.js";
import type { ReadFile } from "./input/file-cache.js";
import { check, type KeyPath, mistakeAt, mistakesIn, type Source } from "./input/mistake.js";
import { textOf } from "./input/owner-text.js";
import { fillReferences, isMapping, type Variables } from "./input/references.js";
import { readYaml } from "./input/yaml-source.js";
import { readSettingVariables } from "./setting-variables.js";
import type { Settings } from "./settings.js";
import { halfSetPairs, toSettings } from "./to-settings.js";
import { unavailableCommands } from "./unavailable-commands.js";

export const SETTINGS_FILE = "watchd.yaml";

export interface SettingsInput {
  dir: string;
  env: Variables;
  overrides: Record<string, unknown>;
  /** Built-in and added. */
  functionNames: readonly string[];
  /** Reads only these keys of the file, so that a secret that is not set yet is no fault. */
  onlyKeys?: readonly string[];
}

export interface Configuration {
  settings: Settings;
  variables: Variables;
  /** The project's `.env`, and the application's. */
  dotEnvs: Variables[];
  /** Which of `watchd.yaml` and `.env` hold any value. */
  filledFiles: string[];
  /** PEM text, from the file that `NODE_EXTRA_CA_CERTS` names. */
  extraCertificates: string[];
  warnings: string[];
}

export function readDotEnv(
  read: ReadFile,
  dir: string,
  env: Variables,
  warnings: Set<string>,
): Variables {
  const path = join(dir, ".env");
  const content = read(path) ?? { text: "" };

  // It belongs to the application, and often to another user: that must not stop the watch.
  if ("failure" in content || content.text.includes("\0")) {
    const failure = "failure" in content ? content.failure : "is not UTF-8 text";

    warnings.add(`${path} ${failure}, so its variables are neither used nor masked.`);

    return {};
  }

  const values = parseDotEnv(content.text);

  return fillReferences(values, { ...values, ...env }).filled;
}

function readSettingsFile(read: ReadFile, dir: string): Source {
  const content = read(join(dir, SETTINGS_FILE));

  if (!content && read(join(dir, "watchd.yml"))) {
    throw mistakeAt("watchd.yml", `rename this file to ${SETTINGS_FILE}.`);
  }

  return readYaml(content ? textOf(SETTINGS_FILE, content) : "", { file: SETTINGS_FILE });
}

function valueAt(values: unknown, path: KeyPath): unknown {
  return path.reduce((value, step) => (value as Record<PropertyKey, unknown>)?.[step], values);
}

function merge(weak: unknown, strong: unknown): unknown {
  if (!isMapping(weak) || !isMapping(strong)) {
    return strong ?? weak;
  }

  const names = Object.keys({ ...weak, ...strong });

  return Object.fromEntries(names.map((name) => [name, merge(weak[name], strong[name])]));
}

function nest(path: readonly string[], value: unknown): Source["values"] {
  return path.reduceRight((inner, step) => ({ [step]: inner }), value) as Source["values"];
}

/** Flag, then environment, then `watchd.yaml`, then default. Throws a `WatchError`. */
export function loadSettings(read: ReadFile, input: SettingsInput): Configuration {
  const { dir, env, overrides, functionNames } = input;
  const warnings = new Set<string>();
  const dotEnv = readDotEnv(read, dir, env, warnings);
  const variables = { ...withAbsoluteCaPath(dotEnv, dir), ...env };

  const file = readSettingsFile(read, dir);
  const wanted = Object.entries(file.values).filter(
    ([key]) => input.onlyKeys?.includes(key) ?? true,
  );
  const { filled, unset } = fillReferences(Object.fromEntries(wanted), variables);
  const { given, warnings: misspelt } = readSettingVariables(variables, functionNames);

  const stronger: Source[] = [
    ...given.map(({ name, path, value }) => ({ values: nest(path, value), locate: () => name })),
    { values: overrides, locate: () => "flag" },
  ];

  // A list is replaced whole, and may be one line of text, so its items are where it is.
  const overriderOf = (path: KeyPath): Source | undefined => {
    const itemIndex = path.findIndex((step) => typeof step === "number");
    const keys = itemIndex < 0 ? path : path.slice(0, itemIndex);

    return stronger.findLast(({ values }) => valueAt(values, keys) !== undefined);
  };

  const source: Source = {
    values: stronger
      .map(({ values }) => values)
      .reduce(merge, filled as unknown) as Source["values"],
    locate: (path) => (overriderOf(path) ?? file).locate(path),
  };

  const needed = unset.filter(({ path }) => !overriderOf(path));

  if (needed.length > 0) {
    throw mistakesIn(file, needed);
  }

  const values = check(source, settingsKeys);

  for (const name of Object.keys(values.tools)) {
    const message = faultInFunctionName(name, functionNames);

    if (message) {
      throw mistakesIn(source, [{ path: ["tools", name], message }]);
    }
  }

  const settings = toSettings(values, dir, variables.HOME);

  // Every agent may write there, and old files in its `reports` are deleted.
  if (
    [dir, settings.readRoot].some((path) =>
      join(path, sep).startsWith(join(settings.storageDir, sep)),
    )
  ) {
    const message =
      "expected a folder of its own, not one that holds the application or the project.";

    throw mistakesIn(source, [{ path: ["storage_path"], message }]);
  }

  const dotEnvs = [dotEnv, readDotEnv(read, settings.readRoot, env, warnings)];

  return {
    settings,
    variables,
    dotEnvs,
    filledFiles: Object.entries({ [SETTINGS_FILE]: file.values, ".env": dotEnv })
      .filter(([, entries]) => Object.keys(entries).length > 0)
      .map(([name]) => name),
    extraCertificates: readExtraCertificates(variables, warnings),
    warnings: [
      ...warnings,
      ...misspelt,
      ...halfSetPairs(values),
      ...unavailableCommands(settings, variables),
    ],
  };
}
