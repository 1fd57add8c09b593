import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createDashboard } from "@watch/dashboard";
import { createWatch } from "@watch/runtime";
import { openStore } from "@watch/store";
import { fillStore } from "../../fill-store.js";
import type { Suite } from "../../suite.js";
import { medianMsInTurns } from "../../timing.js";

const AGENTS = ["backups", "checkout", "database", "logs", "uptime"];
const TOKEN = "a-token-for-the-benchmark";
const HISTORY_DAYS = 90;
const ROUNDS = 15;
const QUICK_MS = 100;

const PAGES = {
  overview: "/",
  inbox: "/inbox",
  run: "/runs/MIDDLE",
  history: "/runs",
  "history, halfway back": "/runs?before=MIDDLE",
  "history, a filter that matches nothing": "/runs?agent=logs&status=error",
  "history, only trouble": "/runs?status=trouble",
  portfolio: "/portfolio",
  "portfolio, 90 days": "/portfolio?days=90",
};

async function openSite(dir: string, runs: number) {
  mkdirSync(join(dir, "agents"));
  writeFileSync(join(dir, "watchd.yaml"), "daily_budget: 5\ntimezone: UTC\n");

  for (const agent of AGENTS) {
    writeFileSync(join(dir, "agents", `${agent}.md`), "---\nschedule: 5m\n---\nLook around.\n");
  }

  const store = await openStore(join(dir, "bench.db"));
  const ids = await fillStore(store, { runs, agents: AGENTS, days: HISTORY_DAYS });
  const watch = await createWatch({ dir, store, env: {} });
  const handler = createDashboard(watch, { token: TOKEN });

  return {
    async load(path: string): Promise<string> {
      const address = `http://localhost${path.replace("MIDDLE", ids[runs / 2] as string)}`;
      const headers = { authorization: `Bearer ${TOKEN}` };
      const response = await handler(new Request(address, { headers }));

      if (!response.ok) {
        throw new Error(`${path} answered ${response.status}.`);
      }

      return response.text();
    },

    async close(): Promise<void> {
      await watch.close();
      await store.close();
    },
  };
}

const suite: Suite = async function* ({ scratchDir }) {
  const small = await openSite(scratchDir(), 100);
  const large = await openSite(scratchDir(), 100_000);

  try {
    for (const [name, path] of Object.entries(PAGES)) {
      const { few, many } = await medianMsInTurns(ROUNDS, {
        few: () => small.load(path),
        many: () => large.load(path),
      });
      const ratio = (many / few).toFixed(1);

      yield {
        name,
        measured: `${many.toFixed(1)} ms with 100,000 runs, ${few.toFixed(1)} ms with 100: ${ratio}x`,
        target: { text: `under ${QUICK_MS} ms`, met: many < QUICK_MS },
      };
    }
  } finally {
    await small.close();
    await large.close();
  }
};

export default suite;
