import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf, WatchError } from "../contracts/watch-error.js";
import type { Agent, Goal } from "./agent.js";
import { trustCertificates } from "./extra-certificates.js";
import { FUNCTION_NAMES } from "./function-names.js";
import { FileCache } from "./input/file-cache.js";
import { mistakeAt } from "./input/mistake.js";
import { definedVariables } from "./input/references.js";
import { loadAgent } from "./load-agent.js";
import { loadGoal } from "./load-goal.js";
import { type Loaded, refuseNamesakes } from "./load-markdown.js";
import { type Configuration, loadSettings } from "./load-settings.js";
import type { Problem, Project } from "./project.js";
import { maskFor } from "./project-mask.js";

export interface ProjectOptions {
  /** Default: the current folder. */
  dir?: string;
  /** Default: `process.env`. Read once. */
  env?: Record<string, string | undefined>;
  /** Keys of `watchd.yaml` that beat every other source. */
  overrides?: Record<string, unknown>;
  /** An embedder's own functions, which `tools` may then name. */
  functionNames?: readonly string[];
}

export interface ProjectReader {
  /**
   * The files as they are now; the same object as last time if none has changed. Wrong settings
   * throw a `WatchError`. A wrong agent or goal is one of the `problems`.
   */
  read(): Project;
}

/** The names in `goals/` and `agents/` that count. */
type Listing = Record<"goals" | "agents", string[]>;

function listMarkdown(dir: string, folder: keyof Listing): string[] {
  try {
    return readdirSync(join(dir, folder)).filter((name) => /^[^_.].*\.md$/is.test(name));
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) {
      return [];
    }

    throw mistakeAt(folder, `this folder cannot be read (${messageOf(error)}).`);
  }
}

function valuesOf<Value>(files: readonly Loaded<Value>[]): Value[] {
  return files
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((loaded) => ("value" in loaded ? [loaded.value] : []));
}

function problemsOf(goals: readonly Loaded<Goal>[], agents: readonly Loaded<Agent>[]): Problem[] {
  return [
    ...goals.flatMap((goal) =>
      "message" in goal ? [{ file: goal.file, message: goal.message }] : [],
    ),
    ...agents.flatMap((agent) =>
      "message" in agent ? [{ file: agent.file, message: agent.message, agent: agent.name }] : [],
    ),
  ];
}

/** An editor, a deploy or a full disk leaves a file empty or missing, if only for a moment. */
function refuseEmptiedFiles(before: Configuration | undefined, after: Configuration): void {
  const emptied = before?.filledFiles.find((file) => !after.filledFiles.includes(file));

  if (emptied) {
    throw mistakeAt(
      emptied,
      "this file is now empty, missing or unreadable. If that is meant, restart Watch.",
    );
  }
}

function assemble(
  dir: string,
  configuration: Configuration,
  goals: readonly Loaded<Goal>[],
  agents: readonly Loaded<Agent>[],
): Project {
  const { settings, variables, dotEnvs, warnings } = configuration;
  const loadedAgents = valuesOf(agents);

  return {
    dir,
    stateDir: join(dir, ".watchd"),
    settings,
    variables,
    appVariables: Object.assign({}, ...dotEnvs, variables),
    mask: maskFor(configuration, loadedAgents),
    agents: loadedAgents,
    goals: valuesOf(goals),
    problems: problemsOf(goals, agents),
    warnings,
  };
}

export function openProject(options: ProjectOptions = {}): ProjectReader {
  const { overrides = {} } = options;
  const dir = resolve(options.dir ?? ".");
  const functionNames = [...FUNCTION_NAMES, ...(options.functionNames ?? [])];

  const env = definedVariables(options.env ?? process.env);

  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new WatchError("usage", `There is no folder at ${dir}.`);
  }

  const cache = new FileCache();
  let last: { listing: Listing; project: Project } | undefined;
  let lastConfiguration: Configuration | undefined;
  let hadAgents = false;

  function load(listing: Listing): Project {
    const pathsIn = (folder: keyof Listing): string[] =>
      listing[folder].toSorted().map((name) => join(dir, folder, name));

    cache.beginPass();

    const configuration = cache.derive("settings", [], (read) =>
      loadSettings(read, { dir, env, overrides, functionNames }),
    );

    if (configuration !== lastConfiguration) {
      refuseEmptiedFiles(lastConfiguration, configuration);
      trustCertificates(dir, configuration.extraCertificates);
      lastConfiguration = configuration;
    }

    const goalFiles = pathsIn("goals").map((path) =>
      cache.derive(path, [], (read) => loadGoal(read, dir, path)),
    );

    const goals = cache.derive("goals", goalFiles, () => refuseNamesakes(goalFiles));

    const agentFiles = pathsIn("agents").map((path) =>
      cache.derive(path, [configuration, goals], (read) =>
        loadAgent({ ...configuration, dir, read, goals, functionNames }, path),
      ),
    );

    return cache.derive("project", [configuration, goals, ...agentFiles], () =>
      assemble(dir, configuration, goals, refuseNamesakes(agentFiles)),
    );
  }

  function read(): Project {
    const listing = { goals: listMarkdown(dir, "goals"), agents: listMarkdown(dir, "agents") };

    if (hadAgents && !existsSync(join(dir, "agents"))) {
      throw mistakeAt("agents", "this folder is now missing. If that is meant, restart Watch.");
    }

    hadAgents = listing.agents.length > 0;

    if (!last || !isDeepStrictEqual(listing, last.listing) || !cache.isFresh()) {
      // If loading throws, the next call must load again, and not fall back on the old project.
      last = undefined;
      last = { listing, project: load(listing) };
    }

    return last.project;
  }

  return { read };
}
