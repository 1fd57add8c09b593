import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { chownSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { scratchDir } from "@watch/testing/scratch";
import { onTestFinished } from "vitest";

export const postgresBin = process.env.WATCH_TEST_POSTGRES_BIN;

/** PostgreSQL refuses to run as root. */
function unprivilegedUser() {
  const idOf = (flag: string) => Number(execFileSync("id", [flag, "postgres"]));

  return process.getuid?.() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : undefined;
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");

  await once(server, "listening");

  const { port } = server.address() as AddressInfo;

  await once(server.close(), "close");

  return port;
}

/** A server that the current test may stop and start. */
export async function startOwnPostgres() {
  const dir = scratchDir();
  const data = join(dir, "data");
  const user = unprivilegedUser();
  const port = await freePort();
  const options = `-p ${port} -h 127.0.0.1 -k ${dir} -c fsync=off`;

  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(join(postgresBin ?? "", program), ["-D", data, ...args], {
      cwd: dir,
      env: { PATH: process.env.PATH },
      ...user,
    });

  const start = () => run("pg_ctl", "-w", "-l", join(dir, "log"), "-o", options, "start");
  const crash = () => run("pg_ctl", "-w", "-m", "immediate", "stop");

  if (user) {
    chownSync(dir, user.uid, user.gid);
  }

  await run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync");
  await start();
  onTestFinished(() => crash().then(undefined, () => undefined));

  return { url: `postgres://postgres@127.0.0.1:${port}/postgres`, start, crash };
}
