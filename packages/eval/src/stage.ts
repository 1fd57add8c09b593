import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serveOnLoopback } from "@watch/testing/loopback";
import { Application } from "./application.js";
import { Dice } from "./dice.js";
import type { Scenario, Truth } from "./scenarios/scenario.js";

const HISTORY = { entries: 4800, minutes: 48 * 60 };

/** A scenario brought to life: its files, its history and its site. It serves one trial. */
export interface Stage {
  /** Holds the application, and has room for projects beside it. Its name gives nothing away. */
  root: string;
  app: Application;
  truth: Truth | undefined;
  /** The path and query of every request that the site has had. */
  requests: string[];
  close(): Promise<void>;
}

export async function openStage(scenario: Scenario, seed: string): Promise<Stage> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "watch-")));
  const requests: string[] = [];
  let app: Application | undefined;

  const site = await serveOnLoopback(({ url = "" }, response) => {
    requests.push(url);
    response.writeHead(200, { "content-type": "text/html" }).end(app?.homePage);
  });

  async function close(): Promise<void> {
    await site.close();
    rmSync(root, { recursive: true, force: true });
  }

  try {
    const dice = new Dice(`${seed} ${scenario.name}`);

    app = new Application(join(root, "shop"), scenario.stack, dice, site.url);
    app.traffic(HISTORY.entries, HISTORY.minutes);

    const truth = scenario.plant(app) ?? undefined;

    return { root, app, truth, requests, close };
  } catch (error) {
    await close();
    throw error;
  }
}
