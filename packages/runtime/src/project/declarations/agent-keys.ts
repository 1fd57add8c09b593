import { z } from "zod";
import { hostName, maxTurns, model, provider, reportMode, timeout } from "./settings-keys.js";
import { key, list, named, section } from "./shapes.js";
import {
  duration,
  flag,
  matching,
  number,
  oneOf,
  text,
  timezone,
  usd,
  usdAboveZero,
} from "./values.js";

/** Safe as a file name: it names the memory file and the reports. */
export const name = matching(
  "a name of up to 64 letters, digits, spaces, dots, - and _",
  /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]{0,63}$/u,
);

const authority = oneOf(["observe", "propose", "act"]);

const permissionMode = oneOf([
  "default",
  "acceptEdits",
  "auto",
  "bypassPermissions",
  "dontAsk",
  "plan",
]);

const agentShape = {
  name: key(name.optional(), "Default: the file's name. `ask` and `lua` are taken."),
  description: key(text.optional(), "A note for people. It does not reach the model."),
  schedule: key(
    text.optional(),
    "An interval such as `5m` or `1h30m`, or a cron expression in quotes. Empty: manual.",
  ),
  timezone: key(timezone.optional(), "The zone of a cron schedule. Default: the project's."),
  goal: key(name.optional(), "A goal in `goals/`, which sets the weight and the authority."),
  gate: key(flag.prefault(false), "Actions wait for approval."),
  authority: key(
    authority.optional(),
    "`observe`, `propose` or `act`. It can lower its goal's authority, and never raise it.",
  ),
  provider: key(provider.optional(), "Default: the project's."),
  model: key(model.optional(), "Default: the project's."),
  budget: key(
    usdAboveZero.optional(),
    "US dollars for each run. Default: 1, or what remains of the day.",
  ),
  critical: key(flag.prefault(false), "Funded first, and never held for review."),
  memory: key(flag.prefault(false), "Keeps notes in `memory/<name>.md` between runs."),
  probe: key(
    text.optional(),
    "A `.lua` file, or `builtin:<name>`, that looks before the model does.",
  ),
  probe_args: key(
    named(z.unknown(), "url: https://example.com").optional(),
    "The probe's `args` table.",
  ),
  max_quiet: key(
    duration("0", "3650d").prefault("24h"),
    "The model looks at least this often, even when the probe finds nothing.",
  ),
  remind: key(duration("1s", "3650d").prefault("24h"), "How often an open finding is sent again."),
  resolve_after: key(
    duration("0", "3650d").prefault("30m"),
    "How long the probe must look clean to resolve a finding. Unless you set it, two clean looks resolve a state that a built-in check measures.",
  ),
  report: key(
    reportMode.optional(),
    "`changes` or `always`. Default: the project's `reporting.report`.",
  ),
  verify: key(text.optional(), "A shell command that exits with 0 when there is nothing to do."),
  verify_timeout: key(timeout.prefault("2m"), "The longest that `verify` may take."),
  notify: key(text.optional(), "A shell command for a pending, failed, incomplete or harmful run."),
  max_turns: key(maxTurns.optional(), "Default: the project's."),
  timeout: key(timeout.optional(), "Default: the project's `run_timeout`."),
  tools: key(list(text).prefault(["default"]), "Every read and act function that it gets."),
  only_hosts: key(list(text).optional(), "When set, its scripts reach no other host."),
  mcp_config: key(text.optional(), "A JSON file of MCP servers."),
  permission_mode: key(permissionMode.optional(), "Claude Code's permission mode."),
  env: key(
    list(matching("a variable's name", /^[A-Za-z_]\w*$/, { isSecret: true })).prefault([]),
    "Names of the variables that its commands get.",
  ),
  host: key(
    hostName.optional(),
    "In a fleet: a host's name, `all` for each host, or `any` for one that is free, with no local files. Default: the host that first schedules it.",
  ),
};

const goalShape = {
  name: key(name.optional(), "Default: the file's name."),
  weight: key(number(0.001, 1_000_000).prefault(1), "Its importance beside the other goals."),
  daily_budget: key(usd.optional(), "US dollars a day for its agents together."),
  authority: key(
    authority.prefault("propose"),
    "The most that its agents may do: `observe`, `propose` or `act`.",
  ),
};

export const AGENT_KEY_NAMES = Object.keys(agentShape);
export const GOAL_KEY_NAMES = Object.keys(goalShape);

// A bare `gate:` may be an unfinished "yes", and must not read as "no".
export const agentKeys = section(agentShape, ["gate"]);
export const goalKeys = section(goalShape);

export type AgentValues = z.output<typeof agentKeys>;
