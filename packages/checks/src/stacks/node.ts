import { shorten } from "../text.js";
import { defineFramework, MIGRATION_KEYS, type Reading, readPending } from "./framework.js";
import type { Answer } from "./status-commands.js";

function readPrisma({ code, output }: Answer): Reading | undefined {
  const failed = /have failed:\n(.*?)\n\n/s.exec(output)?.[1];
  const pending = /not yet been applied:\n(.*?)\n\n/s.exec(output)?.[1];

  if (failed) {
    return {
      sightings: [
        {
          key: "migrations:failed",
          severity: "major",
          title: "A migration has failed",
          detail: shorten(failed, 600),
          facts: { cause: "exception", kind: "state" },
        },
      ],
      summary: "a failed migration",
    };
  }

  return pending || code === 0
    ? readPending(pending?.match(/\S+/g) ?? [], "npx prisma migrate deploy")
    : undefined;
}

export const nodeCheck = defineFramework({
  id: "node",
  declaration: {
    title: "Node with Prisma",
    needs: "It applies where Prisma is installed in `node_modules` and has migrations.",
    raises: { "migrations:failed": "A migration has failed. This is major." },
  },
  judged: [{ name: "prisma:migrations", keys: MIGRATION_KEYS, read: readPrisma }],
});
