import { lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { WatchError } from "../contracts/watch-error.js";
import { oneLine } from "../util/text.js";
import type { Agent } from "./agent.js";
import { FUNCTION_NAMES } from "./function-names.js";
import { readFile } from "./input/file-cache.js";
import { quote } from "./input/suggest.js";
import { loadAgent, RESERVED_NAMES } from "./load-agent.js";
import type { Project } from "./project.js";

/** A probe-only agent that does not exist yet. */
export interface NewCheck {
  name: string;
  schedule: string;
  code: string;
  why: string;
  /** Keys of its frontmatter that the host chose, to keep it within its author's reach. */
  limits: { only_hosts: string[]; tools?: string[]; host?: string };
}

export interface NewFile {
  /** Relative to the project folder. */
  path: string;
  text: string;
}

const NAME = /^[a-z\d][\w-]{0,63}$/i;

function pathsOf(name: string): { probe: string; agent: string } {
  return { probe: `probes/${name}.lua`, agent: `agents/${name}.md` };
}

/** The probe comes first, so that the agent never exists without it. */
export function filesOf({ name, schedule, code, why, limits }: NewCheck): NewFile[] {
  const { probe, agent } = pathsOf(name);
  const keys = { description: oneLine(why), schedule, probe, authority: "observe", ...limits };

  // JSON is YAML, and keeps each value on its own line whatever it holds.
  const lines = Object.entries(keys).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);

  return [
    { path: probe, text: `${code.replace(/\r\n?/g, "\n").trimEnd()}\n` },
    { path: agent, text: `---\n${lines.join("")}---\n` },
  ];
}

export function requireFreeName({ dir, agents }: Project, name: string): void {
  if (!NAME.test(name)) {
    throw new WatchError("usage", "A check's name is up to 64 letters, digits, - and _.");
  }

  const names = [...RESERVED_NAMES, "health", ...agents.map((agent) => agent.name.toLowerCase())];
  const hasFile = Object.values(pathsOf(name)).some((path) =>
    lstatSync(join(dir, path), { throwIfNoEntry: false }),
  );

  if (hasFile || names.includes(name.toLowerCase())) {
    throw new WatchError("refused", `The name ${quote(name)} is taken. Choose another.`);
  }
}

/** The agent that those files would make. Throws what the owner would be told of them. */
export function loadNewCheck(project: Project, check: NewCheck, ownFunctions: string[]): Agent {
  const texts = new Map(filesOf(check).map(({ path, text }) => [join(project.dir, path), text]));

  const loaded = loadAgent(
    {
      ...project,
      goals: [],
      functionNames: [...FUNCTION_NAMES, ...ownFunctions],
      read: (path) => (texts.has(path) ? { text: texts.get(path) ?? "" } : readFile(path)),
    },
    join(project.dir, pathsOf(check.name).agent),
  );

  if ("message" in loaded) {
    throw new WatchError("usage", loaded.message);
  }

  return loaded.value;
}

/** Writes both files or neither, and overwrites nothing. */
export function writeNewCheck({ dir }: Project, check: NewCheck): void {
  const written: string[] = [];

  try {
    for (const file of filesOf(check)) {
      const path = join(dir, file.path);

      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, file.text, { flag: "wx", flush: true });
      written.push(path);
    }
  } catch (error) {
    for (const path of written) {
      rmSync(path);
    }

    throw error;
  }
}
