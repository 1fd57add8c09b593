import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";

/** The database servers refuse to run as root. */
const USER = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

/** A real server on a free port of 127.0.0.1, for tests that reconfigure or stop it. */
export interface OwnServer {
  /** An administrator's. */
  url: string;
  port: number;
  /** Its data. */
  dir: string;
  /** Shuts it down as its administrator would. Gives the way to start it again, on the same port. */
  shutDown(): Promise<() => Promise<void>>;
  /** Stops it and removes its data. */
  stop(): Promise<void>;
}

type Controls = Pick<OwnServer, "shutDown" | "stop">;

interface Launch {
  dir: string;
  argv: string[];
  /** What it prints once it takes connections. */
  ready: RegExp;
  /** Added to the test's own variables. */
  env?: Record<string, string>;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");

  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");

  return port;
}

/** Outside the tests' scratch folder, which the servers' user cannot enter. */
export function serverDir(): string {
  const dir = mkdtempSync("/tmp/watch-server-");

  if (USER) {
    chownSync(dir, USER.uid, USER.gid);
  }

  return dir;
}

/** Runs a program as the servers' user. */
export async function runAsServer(cwd: string, program: string, args: string[]): Promise<void> {
  await promisify(execFile)(program, args, { ...USER, cwd });
}

async function launch({
  dir,
  argv: [program = "", ...args],
  ready,
  env,
}: Launch): Promise<(signal: NodeJS.Signals) => Promise<void>> {
  const child = spawn(program, args, {
    ...USER,
    cwd: dir,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const ended = once(child, "exit");
  let log = "";

  await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        log += chunk;

        if (ready.test(log)) {
          resolve(undefined);
        }
      });
    }

    ended.then(() => reject(new Error(`${program} did not start:\n${log}`)), reject);
  });

  return async (signal) => {
    child.kill(signal);
    await ended;
  };
}

async function serve(server: Launch, stopSignal: NodeJS.Signals): Promise<Controls> {
  let end = await launch(server);

  return {
    async shutDown() {
      await end("SIGINT");

      return async () => {
        end = await launch(server);
      };
    },

    async stop() {
      await end(stopSignal);
      rmSync(server.dir, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

export function postgresProgram(name: string): string {
  const root = "/usr/lib/postgresql";
  const newest = (): string =>
    join(root, String(Math.max(...readdirSync(root).map(Number))), "bin");

  return join(process.env.WATCH_TEST_POSTGRES_BIN ?? newest(), name);
}

/** Takes settings as `name=value`. With `primary`, it is a standby of that server. */
export async function startPostgres(
  settings: string[] = [],
  { primary, env }: { primary?: OwnServer; env?: Launch["env"] } = {},
): Promise<OwnServer> {
  const [dir, port] = [serverDir(), await freePort()];
  const all = [
    `port=${port}`,
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "fsync=off",
  ];

  await (primary
    ? runAsServer(dir, postgresProgram("pg_basebackup"), [
        "-NR",
        "-cfast",
        "-D.",
        "-d",
        primary.url,
      ])
    : runAsServer(dir, postgresProgram("initdb"), [
        "-N",
        "-Atrust",
        "-Upostgres",
        "-EUTF8",
        "-D.",
      ]));

  const argv = [
    postgresProgram("postgres"),
    "-D.",
    ...[...all, ...settings].flatMap((one) => ["-c", one]),
  ];
  const controls = await serve({ dir, argv, env, ready: /ready to accept/ }, "SIGQUIT");

  return { url: `postgres://postgres@127.0.0.1:${port}/postgres`, port, dir, ...controls };
}

export async function startMariaDb(flags: string[] = []): Promise<OwnServer> {
  const [dir, port] = [serverDir(), await freePort()];
  const common = [
    "--no-defaults",
    `--datadir=${dir}`,
    `--tmpdir=${dir}`,
    "--innodb-log-file-size=4M",
  ];
  const place = [`--port=${port}`, "--bind-address=127.0.0.1", `--socket=${dir}/socket`];

  await runAsServer(dir, "mariadb-install-db", [
    ...common,
    ...["--skip-test-db", "--auth-root-authentication-method=normal"],
  ]);

  const argv = ["/usr/sbin/mariadbd", ...common, ...place, ...flags];
  const controls = await serve({ dir, argv, ready: /ready for connections/ }, "SIGKILL");

  return { url: `mysql://root@127.0.0.1:${port}/mysql`, port, dir, ...controls };
}

export async function startRedis(flags: string[] = []): Promise<OwnServer> {
  const [dir, port] = [serverDir(), await freePort()];
  const argv = [
    "redis-server",
    "--port",
    String(port),
    "--bind",
    "127.0.0.1",
    "--save",
    "",
    ...flags,
  ];
  const controls = await serve({ dir, argv, ready: /Ready to accept/ }, "SIGKILL");

  return { url: `redis://127.0.0.1:${port}`, port, dir, ...controls };
}
