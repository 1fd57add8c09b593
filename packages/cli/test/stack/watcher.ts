import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import type { Message } from "@watch/reporters";
import type { Discovery, Incident, Run } from "@watch/runtime";
import { serveOnLoopback } from "@watch/testing/loopback";
import type { Clock } from "./clock.js";
import { programsIn } from "./programs.js";

const BIN = join(import.meta.dirname, "../../dist/bin.js");

/** Runs `watchd init --yes` in the application's folder, and then Watch as that has set it up. */
export async function startWatcher(dir: string, clock: Clock, variables: Record<string, string>) {
  const messages: (Message & { at: number })[] = [];

  const channel = await serveOnLoopback(async (request, response) => {
    messages.push({ ...((await json(request)) as Message), at: clock.now() });
    response.end();
  });

  const env = { ...variables, TZ: "UTC", REPORT_WEBHOOK_URL: channel.url };
  const watchd = (...args: string[]) => programsIn(dir, env).run(process.execPath, BIN, ...args);
  const { discovery } = JSON.parse(await watchd("--json", "init", "--yes", "--channel", "webhook"));

  const child = fork(join(import.meta.dirname, "watcher.mjs"), [String(clock.now())], {
    cwd: dir,
    env: { PATH: process.env.PATH, ...env },
    execArgv: [],
  });
  const ended = once(child, "exit");

  async function answer() {
    const crash = ended.then(() => Promise.reject(new Error("Watch has ended.")));

    return (await Promise.race([once(child, "message"), crash]))[0];
  }

  await answer();

  return {
    discovery: discovery as Discovery,
    messages,

    look(): Promise<{ runs: Run[]; incidents: Incident[] }> {
      child.send(clock.now());

      return answer();
    },

    async stop() {
      child.kill("SIGKILL");
      await Promise.all([ended, channel.close()]);
    },
  };
}
