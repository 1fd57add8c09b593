import type { Command } from "commander";
import { ask } from "./ask.js";
import { logs } from "./logs.js";
import { lua } from "./lua.js";
import { run } from "./run.js";
import { show } from "./show.js";

/** Under these headings, and in this order, in `--help`. */
export const COMMAND_GROUPS: Record<string, ((program: Command) => void)[]> = {
  "Run:": [run, ask, lua],

  "Look:": [logs, show],

  "Decide:": [],

  "Set up:": [],

  "Connect:": [],
};
