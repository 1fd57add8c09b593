import type { Mask } from "@watch/capabilities";
import type { Agent, Goal } from "./agent.js";
import type { Settings } from "./settings.js";

/** A file that does not load. Whatever depends on it does not run. */
export interface Problem {
  /** Relative to the project folder. */
  file: string;
  /** Whole, with file, line and suggestion: `agents/db.md:4: unknown key "gaet". Did you…` */
  message: string;
  /** The agent that it stops, by its name if that could be read, else by its file's. */
  agent?: string;
}

/** The owner's files at one moment. Parts whose files did not change keep their identity. */
export interface Project {
  dir: string;
  /** `.watchd/`. */
  stateDir: string;
  settings: Settings;
  /** The environment laid over `.env`. Never handed whole to a child process. */
  variables: Readonly<Record<string, string>>;
  /** The same, laid over the application's own `.env`. */
  appVariables: Readonly<Record<string, string>>;
  /** Knows every secret of the settings, the provider keys and `.env`. */
  mask: Mask;
  /** By name. Only those that load, with a goal that loads. */
  agents: readonly Agent[];
  goals: readonly Goal[];
  problems: readonly Problem[];
  /** What loads but is unlikely to be meant, such as half of a channel's settings. */
  warnings: readonly string[];
}
