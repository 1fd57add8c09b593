import type { Command } from "commander";
import { ack } from "./ack.js";
import { add } from "./add.js";
import { approve } from "./approve.js";
import { ask } from "./ask.js";
import { check } from "./check.js";
import { costs } from "./costs.js";
import { discover } from "./discover.js";
import { doctor } from "./doctor.js";
import { edit } from "./edit.js";
import { findings } from "./findings.js";
import { hosts } from "./hosts.js";
import { importRuns } from "./import.js";
import { incidents } from "./incidents.js";
import { init } from "./init.js";
import { job } from "./job.js";
import { list } from "./list.js";
import { logs } from "./logs.js";
import { lua } from "./lua.js";
import { mcp } from "./mcp.js";
import { memory } from "./memory.js";
import { outcome } from "./outcome.js";
import { pause } from "./pause.js";
import { pending } from "./pending.js";
import { portfolio } from "./portfolio.js";
import { prompt } from "./prompt.js";
import { quiet } from "./quiet.js";
import { rate } from "./rate.js";
import { reject } from "./reject.js";
import { resume } from "./resume.js";
import { run } from "./run.js";
import { service } from "./service.js";
import { show } from "./show.js";
import { signals } from "./signals.js";
import { snooze } from "./snooze.js";
import { status } from "./status.js";
import { stop } from "./stop.js";
import { store } from "./store.js";
import { ui } from "./ui.js";
import { up } from "./up.js";
import { worker } from "./worker.js";

/** Under these headings, and in this order, in `--help`. */
export const COMMAND_GROUPS: Record<string, ((program: Command) => void)[]> = {
  "Run:": [run, ask, lua, check, job, up, stop, pause, resume],

  "Look:": [status, incidents, list, logs, show, findings, signals, costs, portfolio, memory],

  "Decide:": [pending, approve, reject, ack, snooze, quiet, outcome, rate],

  "Set up:": [init, discover, add, edit, prompt, doctor, service, importRuns],

  "Connect:": [ui, mcp, worker, hosts, store],
};
