import { dirname, join } from "node:path";
import { z } from "zod";
import type { Answer, Application, Command } from "./stack.js";

const jlistSchema = z.array(
  z.object({
    name: z.string(),
    pm2_env: z.object({
      status: z.string(),
      restart_time: z.number().default(0),
      pm_uptime: z.number().optional(),
    }),
    monit: z.object({ memory: z.number(), cpu: z.number() }).partial().optional(),
  }),
);

function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** pm2 prints each process's whole environment, of which nothing is kept. */
async function listProcesses(app: Application, home: string, signal: AbortSignal): Promise<Answer> {
  // Any pm2 command would start a missing daemon.
  if (!isRunning(Number(await app.readText(join(home, "pm2.pid"))))) {
    return { code: 1, output: "The pm2 daemon is not running." };
  }

  const jlist = app.program(["pm2", "jlist"], {
    env: { PM2_HOME: home },
    asOwnerOf: home,
    isRaw: true,
  });
  const { code, output } = await jlist(signal);

  // Notices about versions may come before the list.
  const list = /^\[(\{.*\})?\]$/m.exec(output)?.[0];

  if (!list) {
    return { code: code || 1, output: "pm2 jlist gave no list of processes." };
  }

  const processes = jlistSchema.parse(JSON.parse(list)).map(({ name, pm2_env, monit }) => ({
    name,
    status: pm2_env.status,
    restarts: pm2_env.restart_time,
    started_at: pm2_env.pm_uptime,
    memory_bytes: monit?.memory,
    cpu_percent: monit?.cpu,
  }));

  return { code: 0, output: JSON.stringify(processes) };
}

export function pm2Commands(app: Application): Record<string, Command> {
  const homes = app.env.PM2_HOME
    ? [app.env.PM2_HOME]
    : app.homes().map((home) => join(home, ".pm2"));
  const pidFile = app.findFile(...homes.map((home) => join(home, "pm2.pid")));

  return pidFile && app.findFile("package.json") && app.isOnPath("pm2")
    ? { "pm2:list": (signal) => listProcesses(app, dirname(pidFile), signal) }
    : {};
}
