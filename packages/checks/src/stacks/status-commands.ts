import type { Gap, Look, Sources } from "../check.js";
import { databasesOf } from "../databases/server.js";
import type { Sighting } from "../sighting.js";
import { quoted, reasonOf, shorten } from "../text.js";

const MAX_CAUSE_CHARS = 600;

/** In the words of Laravel, Prisma, Django and Rails. */
const UNREACHABLE_DATABASE =
  /SQLSTATE\[HY000\] \[|SQLSTATE\[08|Database file at path|Error: P100|OperationalError|ConnectionNotEstablished|DatabaseConnectionError|NoDatabaseError|PG::ConnectionBad/;

const ENGINE_CLUES = {
  sqlite: /sqlite|database file/i,
  mysql: /mysql|mariadb|SQLSTATE\[HY000\]/i,
  postgres: /postgres|psycopg|PG::|SQLSTATE\[08/i,
};

const VARIABLES_REMEDY =
  "If the application needs variables to start, put them in .env, and name them under `env` in the agent's file.";

/** What a status command printed. An exit code other than 0 is an answer too. */
export interface Answer {
  code: number;
  output: string;
}

export interface StatusCommand<State = never> {
  /** Its name in `introspect`. */
  name: string;
  /** The keys that only its answer can call over. */
  keys: readonly string[];
  /** It often cannot answer on a healthy host, so failing counts only once it has answered. */
  isOptional?: boolean;
  /** What to raise when it answered before and now does not. Default: a minor finding. */
  silenced?: Pick<Sighting, "severity" | "title" | "facts">;
  /** What to do when it was refused for lack of a permission. */
  permissionRemedy?: string;
  /** Undefined if the output is no answer. */
  read(answer: Answer): Look<State> | undefined | Promise<Look<State> | undefined>;
}

/** Says whether the command has ever answered, for the next look. */
export type CommandLook<State> = Look<State> & { hasAnswered: boolean };

/** For `shared`. */
export async function listCommands({ has, call }: Sources): Promise<string[]> {
  return has("introspect") ? call("introspect") : [];
}

/** A command that answered before is still expected, unless the owner has left it out since. */
export async function isExpected(
  { shared, settings }: Sources,
  name: string,
  hasAnswered: boolean,
): Promise<boolean> {
  const isAllowed = settings.allowedCommands?.includes(name) ?? true;

  return (hasAnswered && isAllowed) || (await shared(listCommands)).includes(name);
}

/** The cause comes first in PHP's and Ruby's errors, and after the stack in Python's. */
function causeIn(output: string): string {
  const afterStack = /^(?:.*\n) {2}File .*?\n(\S.*)/s.exec(output)?.[1];

  return shorten((afterStack ?? output).trim() || "no output", MAX_CAUSE_CHARS);
}

function sightFailure({ name, silenced }: StatusCommand<unknown>, detail: string): Sighting {
  return {
    key: `command:${name}`,
    severity: "minor",
    title: `The status command ${name} fails`,
    facts: { kind: "state" },
    ...silenced,
    detail,
  };
}

function gapOf(command: StatusCommand<unknown>, kind: Gap["kind"], reason: string): Gap {
  return { kind, subject: command.name, reason, hides: command.keys };
}

/** Whether the database that an error speaks of may be a server that has its own check. */
function isCheckedElsewhere(output: string, sources: Sources): boolean {
  const named = Object.entries(ENGINE_CLUES).find(([, clue]) => clue.test(output))?.[0];

  return ["postgres", "mysql"].some(
    (engine) => engine === (named ?? engine) && databasesOf(sources, engine).length > 0,
  );
}

function judgeFailure(
  command: StatusCommand<unknown>,
  { code, output }: Answer,
  hasAnswered: boolean,
  sources: Sources,
): Look<never> {
  const cause = causeIn(output);
  const gaps = [gapOf(command, "skipped", `exit code ${code}, ${cause}`)];

  // A command that never got through may only lack its settings. The server's own check knows.
  if (UNREACHABLE_DATABASE.test(output) && (hasAnswered || !isCheckedElsewhere(output, sources))) {
    const title = "The database cannot be reached";
    const facts = { cause: "dependency_down", kind: "state" } as const;

    return {
      sightings: [{ key: "database", severity: "major", title, detail: cause, facts }],
      gaps,
    };
  }

  if (command.permissionRemedy && /permission denied|access denied/i.test(output)) {
    const gap = gapOf(command, hasAnswered ? "failed" : "denied", cause);

    return { gaps: [{ ...gap, remedy: command.permissionRemedy }] };
  }

  if (!hasAnswered && command.isOptional) {
    return { gaps };
  }

  const sighting = hasAnswered
    ? sightFailure(command, cause)
    : sightFailure({ ...command, silenced: undefined }, `${cause}\n${VARIABLES_REMEDY}`);

  return { sightings: [sighting], gaps };
}

function judgeAbsence(command: StatusCommand<unknown>): Look<never> {
  const reason = "It answered before, and is no longer there.";
  const detail = `${reason} If that is on purpose, snooze this finding forever.`;

  return { sightings: [sightFailure(command, detail)], gaps: [gapOf(command, "skipped", reason)] };
}

/** Runs a command and reads its answer. What it cannot see now is not called over. */
export async function askCommand<State>(
  sources: Sources,
  command: StatusCommand<State>,
  hasAnswered: boolean,
): Promise<CommandLook<State>> {
  const { shared, call } = sources;
  const { name } = command;

  if (!(await shared(listCommands)).includes(name)) {
    return { ...judgeAbsence(command), hasAnswered };
  }

  try {
    const answer = await call<Answer>("introspect", { command: name });
    const look = await command.read(answer);

    return look
      ? { ...look, summary: `${quoted(name)}: ${look.summary}`, hasAnswered: true }
      : { ...judgeFailure(command, answer, hasAnswered, sources), hasAnswered };
  } catch (error) {
    const hides = [...command.keys, `command:${name}`];

    return { gaps: [{ ...gapOf(command, "failed", reasonOf(error)), hides }], hasAnswered };
  }
}
