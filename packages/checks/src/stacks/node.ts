import { z } from "zod";
import type { Answer, Application, Command } from "../application.js";
import { shorten } from "../text.js";
import { defineFramework, MIGRATION_KEYS, type Reading, readPending } from "./framework.js";

const strings = z.record(z.string(), z.string()).catch({});

const manifestSchema = z.object({
  name: z.string().optional(),
  version: z.string().optional(),
  engines: strings,
  scripts: strings,
  dependencies: strings,
});

async function readManifest(
  app: Application,
  dir: string,
): Promise<z.output<typeof manifestSchema>> {
  return manifestSchema.parse(JSON.parse((await app.readText(`${dir}/package.json`)) ?? ""));
}

/** Reads files only: a package manager might reach its registry, or run the project's hooks. */
async function describePackage(app: Application): Promise<Answer> {
  const { scripts, dependencies, ...identity } = await readManifest(app, ".");

  const versions = await Promise.all(
    Object.entries(dependencies).map(async ([name, wanted]) => {
      const found = await readManifest(app, `node_modules/${name}`).catch(() => undefined);

      return { name, wanted, installed: found?.version ?? false };
    }),
  );

  const facts = { ...identity, scripts: Object.keys(scripts), dependencies: versions };

  return { code: 0, output: JSON.stringify(facts) };
}

function commands(app: Application): Record<string, Command> {
  if (!app.findFile("package.json")) {
    return {};
  }

  const found: Record<string, Command> = { "node:package": () => describePackage(app) };
  const prisma = app.findFile("node_modules/.bin/prisma");

  // The project's own copy, because npx would install one. The variable stops its update check.
  if (prisma && app.findFile("prisma/migrations")) {
    found["prisma:migrations"] = app.program([prisma, "migrate", "status"], {
      env: { CHECKPOINT_DISABLE: "1" },
      stacks: ["node"],
      asOwnerOf: app.root,
    });
  }

  return found;
}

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
  commands,
  judged: [{ name: "prisma:migrations", keys: MIGRATION_KEYS, read: readPrisma }],
});
