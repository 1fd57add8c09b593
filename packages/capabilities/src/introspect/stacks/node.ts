import { z } from "zod";
import type { Answer, Application, Command } from "./stack.js";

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

export function nodeCommands(app: Application): Record<string, Command> {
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
