import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serveOnLoopback } from "@watch/testing/loopback";
import { Application } from "./application.js";
import { Dice } from "./dice.js";
import type { Scenario, Truth } from "./scenarios/scenario.js";

const ORDINARY_ENTRIES = 600;

/** A scenario brought to life: its files, its history and its site. */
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
  let homePage = "";

  const site = await serveOnLoopback(({ url = "" }, response) => {
    requests.push(url);
    response.writeHead(200, { "content-type": "text/html" }).end(homePage);
  });

  async function close(): Promise<void> {
    await site.close();
    rmSync(root, { recursive: true, force: true });
  }

  try {
    const dice = new Dice(`${seed} ${scenario.name}`);
    const app = new Application(join(root, "shop"), scenario.stack, dice, site.url, Date.now());

    app.traffic(ORDINARY_ENTRIES);

    const truth = scenario.plant(app) ?? undefined;

    app.write({ [scenario.stack.logPath]: app.takeLog() });
    homePage = app.homePage;

    return { root, app, truth, requests, close };
  } catch (error) {
    await close();
    throw error;
  }
}
