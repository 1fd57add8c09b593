import { randomBytes } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { type Files, writeFiles } from "@watch/testing/scratch";
import type { Clock } from "./clock.js";
import { programsIn, until } from "./programs.js";

export const VENV = process.env.WATCH_TEST_STACK_VENV;

interface Addresses {
  port: number;
  database: string;
  redis: string;
  warehouse: string;
}

/** The Django application: a git repository, with gunicorn and an RQ worker running from it. */
export async function startShop(dir: string, clock: Clock, addresses: Addresses) {
  const { port, database, redis, warehouse } = addresses;

  cpSync(join(import.meta.dirname, "shop"), dir, { recursive: true });
  symlinkSync(VENV ?? "", join(dir, ".venv"));
  mkdirSync(join(dir, "logs"));
  writeFiles(dir, {
    ".gitignore": ".env\n.venv\nlogs\n__pycache__\n",
    ".env": [
      `SECRET_KEY=${randomBytes(40).toString("base64url")}`,
      `DATABASE_URL=${database}`,
      `REDIS_URL=${redis}`,
      `WAREHOUSE=${warehouse}\n`,
    ].join("\n"),
  });

  const programs = programsIn(dir, {
    ...clock.env,
    HOME: dir,
    GIT_CONFIG_NOSYSTEM: "1",
    PYTHONDONTWRITEBYTECODE: "1",
  });

  const read = (path: string) => readFileSync(join(dir, path), "utf8");
  const python = (...args: string[]) => programs.run(".venv/bin/python", ...args);
  const git = (...args: string[]) =>
    programs.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.test", ...args);

  /** Starts a Python module, and waits for it to write `ready` to its log. */
  async function start(log: string, ready: string, command: string) {
    const program = programs.start(join(dir, log), ".venv/bin/python", "-m", ...command.split(" "));
    const from = read(log).length;

    await until(() => read(log).includes(ready, from));

    return program;
  }

  const startServer = () =>
    start(
      "logs/gunicorn.log",
      "Booting worker",
      `gunicorn shop.wsgi --preload --bind 127.0.0.1:${port} --threads 24 --timeout 0 --no-control-socket`,
    );
  const startWorker = () =>
    start(
      "logs/worker.log",
      "Listening on",
      `rq.cli worker --url ${redis} --worker-class rq.SimpleWorker`,
    );

  async function commit(subject: string, files: Files) {
    writeFiles(dir, files);
    await git("add", "--", ...Object.keys(files));
    await git("commit", "--message", subject);

    return git("rev-parse", "--short=7", "HEAD");
  }

  await git("init", "--initial-branch=main");
  await git("add", "--all");
  await git("commit", "--message", "Open the shop");
  await python("manage.py", "migrate");

  let [server, worker] = await Promise.all([startServer(), startWorker()]);

  return {
    dir,
    read,
    python,
    git,
    commit,
    stop: programs.killAll,
    killServer: () => server.kill(),
    killWorker: () => worker.kill(),

    /** Leaves one of `scripts/` running, once it is stuck. Nothing logs what it prints. */
    startScript: (name: string) => start(`../${name}.out`, "stuck", `scripts.${name}`),

    async restartServer() {
      server.signal("SIGTERM");
      await server.ended;
      server = await startServer();
    },

    async restartWorker() {
      await worker.kill();
      worker = await startWorker();
    },
  };
}
