import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { z } from "zod";
import { maskAndCut } from "../secrets/masking.js";
import { ownerOf } from "./account.js";
import {
  type Application,
  appProgram,
  type CommandResult,
  type Commands,
  program,
} from "./command.js";
import { findFile, isOnPath } from "./detect.js";

const MAX_OUTPUT_BYTES = 64 * 1024;

/** pm2 prints each process's whole environment, of which nothing is kept. */
const MAX_PM2_BYTES = 16 * 1024 * 1024;

const strings = z.record(z.string(), z.string()).catch({});

const manifestSchema = z.object({
  name: z.string().optional(),
  version: z.string().optional(),
  engines: strings,
  scripts: strings,
  dependencies: strings,
});

const pm2Schema = z.array(
  z.object({
    name: z.string(),
    pm2_env: z.object({ status: z.string(), restart_time: z.number().default(0) }),
    monit: z.object({ memory: z.number(), cpu: z.number() }).partial().optional(),
  }),
);

async function readManifest(dir: string): Promise<z.output<typeof manifestSchema>> {
  const text = new TextDecoder().decode(await readFile(join(dir, "package.json")));

  return manifestSchema.parse(JSON.parse(text));
}

function asOutput({ mask }: Application, facts: unknown): CommandResult {
  const output = maskAndCut(JSON.stringify(facts), mask, { maxBytes: MAX_OUTPUT_BYTES });

  return { code: 0, output };
}

/** Reads files only: a package manager might reach its registry, or run the project's hooks. */
async function packageFacts(app: Application): Promise<CommandResult> {
  const { scripts, dependencies, ...identity } = await readManifest(app.readRoot);

  const versions = Object.entries(dependencies).map(async ([name, wanted]) => {
    const found = await readManifest(join(app.readRoot, "node_modules", name)).catch(() => null);

    return { name, wanted, installed: found?.version ?? false };
  });

  return asOutput(app, {
    ...identity,
    scripts: Object.keys(scripts),
    dependencies: await Promise.all(versions),
  });
}

async function isRunning(pidFile: string): Promise<boolean> {
  try {
    const pid = Number(await readFile(pidFile, "utf8"));

    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

async function pm2List(
  app: Application,
  home: string,
  signal: AbortSignal,
): Promise<CommandResult> {
  // Any pm2 command would start a missing daemon.
  if (!(await isRunning(join(home, "pm2.pid")))) {
    return { code: 1, output: "The pm2 daemon is not running." };
  }

  const { code, output } = await program(app, ["pm2", "jlist"], {
    env: { PM2_HOME: home },
    asOwnerOf: home,
    maxOutputBytes: MAX_PM2_BYTES,
    mask: undefined,
  })(signal);

  // Notices about versions may come before the list.
  const list = /^\[(\{.*\})?\]$/m.exec(output)?.[0];

  if (!list) {
    return { code: code || 1, output: "pm2 jlist gave no list of processes." };
  }

  const processes = pm2Schema.parse(JSON.parse(list)).map(({ name, pm2_env, monit }) => ({
    name,
    status: pm2_env.status,
    restarts: pm2_env.restart_time,
    memory_bytes: monit?.memory,
    cpu_percent: monit?.cpu,
  }));

  return asOutput(app, processes);
}

/** Each user has a daemon of their own. Under root, the application's owner comes first. */
function findPm2Home({ readRoot, env, appEnv }: Application): string | undefined {
  const named = env.PM2_HOME || appEnv?.PM2_HOME;
  const homes = [ownerOf(readRoot)?.home ?? [], env.HOME ?? homedir()].flat();
  const folders = named ? [resolve(readRoot, named)] : homes.map((home) => join(home, ".pm2"));

  return folders.find((folder) => existsSync(join(folder, "pm2.pid")));
}

export function nodeCommands(app: Application): Commands {
  if (!findFile(app, "package.json")) {
    return {};
  }

  const commands: Commands = { "node:package": () => packageFacts(app) };
  const prisma = findFile(app, "node_modules/.bin/prisma");
  const pm2Home = findPm2Home(app);

  // The project's own copy, because npx would install one. The variable stops its update check.
  if (prisma && findFile(app, "prisma/migrations")) {
    commands["prisma:migrations"] = appProgram(app, "node", [prisma, "migrate", "status"], {
      CHECKPOINT_DISABLE: "1",
    });
  }

  if (pm2Home && isOnPath(app, "pm2")) {
    commands["pm2:list"] = (signal) => pm2List(app, pm2Home, signal);
  }

  return commands;
}
