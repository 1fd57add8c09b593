import { z } from "zod";
import {
  type Check,
  type CheckContext,
  type Declaration,
  defineCheck,
  type Look,
} from "../check.js";
import type { Severity, Sighting } from "../sighting.js";
import { counted, listed } from "../text.js";
import { MINUTE_MS } from "../time.js";
import { type Answer, askCommand, isExpected, type StatusCommand } from "./status-commands.js";

/** Each command starts the application, and has a time limit of its own. */
const TIMEOUT_MS = 5 * MINUTE_MS;

const stateSchema = z.object({
  answered: z.array(z.string()),
  pendingMigrations: z.number().optional(),
});

type State = z.output<typeof stateSchema>;

/** A command's answer may tell how many migrations are pending. */
export type Reading = Look<{ pendingMigrations: number }>;

export interface FrameworkCommand extends StatusCommand<{ pendingMigrations: number }> {
  /** It is run only where this other command is absent. */
  standsInFor?: string;
}

interface Framework {
  id: string;
  declaration: Declaration;
  judged: readonly FrameworkCommand[];
}

/** The keys that only a command that reaches the database can call over. */
export const MIGRATION_KEYS = ["migrations", "migrations:failed", "database"];

/** A setting that is unfit for production, or a chore that is not done. */
export function sightSetting(
  key: string,
  severity: Severity,
  title: string,
  detail: string,
): Sighting {
  return { key, severity, title, detail, facts: { cause: "separate", kind: "state" } };
}

export function readPending(names: readonly string[], remedy: string): Reading {
  const title = `${counted(names.length, "migration")} not yet applied`;
  const detail = `${listed(names, 10)}\nTo apply: ${remedy}`;

  return {
    sightings: names.length > 0 ? [sightSetting("migrations", "minor", title, detail)] : [],
    state: { pendingMigrations: names.length },
    summary: counted(names.length, "pending migration"),
  };
}

/** Reads a list of migrations, in which `pattern` captures the name of each pending one. */
export function pendingBy(
  pattern: RegExp,
  remedy: string,
): (answer: Answer) => Reading | undefined {
  return ({ code, output }) => {
    const names = output.split(/\r?\n/).flatMap((line) => pattern.exec(line)?.[1] ?? []);

    return code === 0 ? readPending(names, remedy) : undefined;
  };
}

async function expectedOf(
  commands: readonly FrameworkCommand[],
  context: CheckContext<State>,
): Promise<FrameworkCommand[]> {
  const answered = context.state?.answered ?? [];
  const verdicts = await Promise.all(
    commands.map(({ name }) => isExpected(context, name, answered.includes(name))),
  );

  const expected = commands.filter((_command, index) => verdicts[index]);

  return expected.filter(({ standsInFor }) => !expected.some(({ name }) => name === standsInFor));
}

/** A check of an application by its own status commands. */
export function defineFramework({ id, declaration, judged }: Framework): Check<State> {
  const raises = {
    ...declaration.raises,
    migrations: "Migrations are pending. This is minor.",
    database: "The application cannot reach its database. This is major.",
    ...Object.fromEntries(
      judged.map(({ name }) => [
        `command:${name}`,
        "A status command fails, or is gone. This is minor.",
      ]),
    ),
  };

  return defineCheck({
    id,
    declaration: { ...declaration, raises },
    state: stateSchema,
    timeoutMs: TIMEOUT_MS,
    applies: async (context) => (await expectedOf(judged, context)).length > 0,

    async look(context) {
      const answered = new Set(context.state?.answered);
      const looks: Reading[] = [];

      // In turn, since several copies of an application at once would burden a small host.
      for (const command of await expectedOf(judged, context)) {
        const look = await askCommand(context, command, answered.has(command.name));

        looks.push(look);

        if (look.hasAnswered) {
          answered.add(command.name);
        }
      }

      const before = context.state?.pendingMigrations;
      const pending = looks.find(({ state }) => state)?.state?.pendingMigrations ?? before;
      const applied = (before ?? 0) - (pending ?? 0);

      return {
        sightings: looks.flatMap(({ sightings = [] }) => sightings),
        events:
          applied > 0
            ? [{ kind: "migration", title: `${counted(applied, "migration")} applied` }]
            : [],
        gaps: looks.flatMap(({ gaps = [] }) => gaps),
        state: { answered: [...answered], pendingMigrations: pending },
        summary: looks.flatMap(({ summary }) => summary ?? []).join("; ") || undefined,
      };
    },
  });
}
