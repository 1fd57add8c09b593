import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { messageOf, WatchError } from "../contracts/watch-error.js";
import { assetPath } from "./assets.js";
import { name as nameValue } from "./declarations/agent-keys.js";
import { readFile } from "./input/file-cache.js";
import { quote } from "./input/suggest.js";
import { RESERVED_NAMES } from "./load-agent.js";
import { readDotEnv, SETTINGS_FILE } from "./load-settings.js";
import { openProject, type ProjectOptions } from "./open-project.js";
import { stacksIn } from "./stacks.js";
import { type SettingsChoices, starterSettings } from "./starter-settings.js";
import { bundledSystemPrompt, SYSTEM_PROMPT_FILE } from "./system-template.js";

/** Copied from the assets to the same path in the project. */
const STARTER_FILES = ["agents/health.md", "agents/example.md", "probes/example.lua"];

export interface InitOptions extends SettingsChoices, Pick<ProjectOptions, "dir" | "env"> {}

export interface InitResult {
  /** Relative to the project folder. */
  created: string[];
  /** Files that were already there, untouched. */
  kept: string[];
  /** What the application is built on, such as `Laravel`. */
  stacks: string[];
  /** Variables that the choices need, and that neither the environment nor `.env` sets. */
  missingVariables: string[];
  /** The choices as YAML, for the owner to add, when `watchd.yaml` was kept. */
  settingsToAdd?: string;
}

/** False if something is already there, even a link to nothing. */
function create(dir: string, file: string, text: string): boolean {
  const path = join(dir, file);

  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: "wx" });

    return true;
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;

    if (code === "EEXIST" && syscall === "open") {
      return false;
    }

    throw new WatchError("refused", `${file} cannot be written (${messageOf(error)}).`);
  }
}

function readAsset(file: string): string {
  return readFileSync(assetPath(file), "utf8");
}

/** Writes the files that a project starts from. It overwrites nothing and stores no secret. */
export function initProject({
  dir = ".",
  env = process.env,
  ...choices
}: InitOptions = {}): InitResult {
  const { text, chosen, variables } = starterSettings(choices);
  const files = [
    [SETTINGS_FILE, text] as const,
    ...STARTER_FILES.map((file) => [file, readAsset(file)] as const),
  ];
  const created: string[] = [];
  const kept: string[] = [];

  for (const [file, content] of files) {
    (create(dir, file, content) ? created : kept).push(file);
  }

  const dotEnv = readDotEnv(readFile, resolve(dir), {}, new Set());
  const isSet = (name: string): boolean => Boolean(env[name] || dotEnv[name]);

  return {
    created,
    kept,
    stacks: stacksIn(dir),
    missingVariables: variables
      .filter((names) => !names.some(isSet))
      .flatMap((names) => names[0] ?? []),
    settingsToAdd: kept.includes(SETTINGS_FILE) && chosen ? chosen : undefined,
  };
}

/** The file that already holds an agent of this name, if the project loads well enough to tell. */
function fileOfNamesake(dir: string, name: string): string | undefined {
  try {
    const { agents } = openProject({ dir }).read();

    return agents.find((agent) => agent.name.toLowerCase() === name.toLowerCase())?.path;
  } catch (error) {
    if (error instanceof WatchError) {
      return undefined;
    }

    throw error;
  }
}

/** Writes a new agent, manual until its owner gives it a schedule. Gives its absolute path. */
export function addAgent(dir: string, typedName: string): string {
  const { data: name, error } = nameValue.safeParse(typedName.replace(/\.md$/i, ""));

  if (name === undefined) {
    throw new WatchError("usage", `This name cannot be used: ${error?.issues[0]?.message}`);
  }

  if (RESERVED_NAMES.includes(name.toLowerCase())) {
    throw new WatchError("usage", `${quote(name)} is the name of a command. Choose another.`);
  }

  const file = `agents/${name}.md`;
  const path = resolve(dir, file);
  const namesake = fileOfNamesake(dir, name);

  if (namesake || !create(dir, file, readAsset("agents/template.md").replace("{name}", name))) {
    throw new WatchError(
      "refused",
      `The agent ${quote(name)} already exists, in ${namesake ?? path}.`,
    );
  }

  return path;
}

/** Writes the bundled system prompt into the project, for editing. It overwrites nothing. */
export function writeSystemPrompt({ dir = "." }: { dir?: string } = {}): {
  file: string;
  created: boolean;
} {
  if (!existsSync(dir)) {
    throw new WatchError("usage", `There is no folder at ${resolve(dir)}.`);
  }

  return {
    file: SYSTEM_PROMPT_FILE,
    created: create(dir, SYSTEM_PROMPT_FILE, bundledSystemPrompt()),
  };
}
