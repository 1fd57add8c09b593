// Short by default. For the long run: WATCH_TEST_KILLS=200 npm test -- faults
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createWatch } from "@watch/runtime";
import { seededRandom } from "@watch/testing/random";
import { expect, it, onTestFinished, vi } from "vitest";
import { agentFile } from "../watchd.js";
import { CHECK_SETTINGS, createOrdeal, GOAL_BUDGET_USD, RUN_BUDGET_USD } from "./ordeal.js";

const KILLS = Number(process.env.WATCH_TEST_KILLS ?? 12);
const SEED = Number(process.env.WATCH_TEST_SEED ?? 1);

/** One message lists 20 changes. */
const MAX_UNSEEN_INCIDENTS = 15;
const CENT_OF_A_CENT = 0.0001;

async function inspect(project, read) {
  const watch = await createWatch({ dir: project.dir, env: project.env });

  try {
    return await read(watch);
  } finally {
    await watch.close();
  }
}

/** Mostly while it is at work, and now and then while it starts. */
async function waitForMoment(ordeal, random) {
  const { requests } = ordeal.project.model;
  const before = requests.length;

  if (random() < 0.85) {
    await vi.waitUntil(() => requests.length > before, { timeout: 10_000 }).catch(() => {});
  }

  await sleep(random() * 1000);
}

async function killOnce(ordeal, random) {
  const { project, counts } = ordeal;
  const seen = await inspect(project, (watch) => watch.findings());

  if (counts.incidents - seen.length < MAX_UNSEEN_INCIDENTS) {
    ordeal.logIncident();
  }

  const { child, ended } = project.start("up");

  ordeal.pressApprove();
  await waitForMoment(ordeal, random);

  if (random() < 0.4) {
    await ordeal.failDisk(child.pid);
  }

  await sleep(random() * 500);
  child.kill("SIGKILL");

  const { code, stderr } = await ended;

  expect(code, `It ended by itself: ${stderr}`).toBeNull();
}

/** With no more faults, lets the backlog clear. The edit ends the checker's back-off. */
async function recover(ordeal) {
  const { project, counts } = ordeal;
  const watch = await createWatch({ dir: project.dir, env: project.env });

  onTestFinished(() => watch.close());
  ordeal.calm();
  project.write({ "agents/check.md": agentFile(CHECK_SETTINGS, "Be the checker again.") });

  await vi.waitFor(
    async () => {
      await watch.runDue();
      expect(await watch.findings()).toHaveLength(counts.incidents);
      expect((await watch.status()).undelivered).toEqual([]);
    },
    { timeout: 60_000, interval: 1000 },
  );

  return watch;
}

function startedRunIds(project) {
  const logs = readdirSync(join(project.dir, ".watchd/logs")).map((name) =>
    project.read(`.watchd/logs/${name}`),
  );

  return [...logs.join().matchAll(/"run_id":"([^"]+)","agent":"\w+","type":"run_started"/g)].map(
    ([, id]) => id,
  );
}

it(`loses nothing, repeats no call and passes no cap through ${KILLS} kills`, {
  timeout: 120_000 + KILLS * 20_000,
}, async () => {
  const random = seededRandom(SEED);
  const ordeal = await createOrdeal(seededRandom(SEED + 1));
  const { project, telegram, counts, billedUsd } = ordeal;

  for (let kill = 0; kill < KILLS; kill += 1) {
    await killOnce(ordeal, random);
  }

  const watch = await recover(ordeal);
  const runs = await watch.runs({ limit: 10_000 });
  const told = telegram.messages.map(({ text }) => text).join("\n");
  const runsOf = (name) => runs.filter(({ agent }) => agent === name);

  // No run is lost, or left running.
  const started = startedRunIds(project);

  expect(started).not.toEqual([]);
  expect(runs.map(({ id }) => id)).toEqual(expect.arrayContaining(started));
  expect(runs.filter(({ status }) => status === "running")).toEqual([]);

  // Every finding, report and plan reached the phone.
  const reports = runsOf("writer").filter(({ status }) => status === "success");
  const plans = runsOf("fixer").filter(({ plan, approves }) => plan && !approves);

  const owed = [
    ...Array.from({ length: counts.incidents }, (_, index) => `incident-${index + 1}-end`),
    ...reports.map(({ result }) => result),
    ...plans.map(({ plan }) => plan.calls[0].preview),
  ];

  expect(owed.filter((text) => !told.includes(text))).toEqual([]);

  // No approved call ran twice, and the record says truly which ones ran.
  const ran = project.read("ran.txt").match(/\d+[abc]\n/g) ?? [];
  const calls = plans.flatMap(({ plan }) => plan.calls);
  const hasRun = ({ preview }) => ran.includes(`${preview.split(" ")[1]}\n`);

  expect(ran).toEqual([...new Set(ran)]);
  expect(calls.filter((call) => call.state === "waiting" && hasRun(call))).toEqual([]);
  expect(calls.filter((call) => call.state === "done" && !hasRun(call))).toEqual([]);

  // No cap is passed, and all that was billed is booked.
  const bookedUsd = runs.reduce((sum, run) => sum + run.cost_usd, 0);

  expect(billedUsd.spender).toBeLessThanOrEqual(GOAL_BUDGET_USD);
  expect(runsOf("spender").filter(({ cost_usd }) => cost_usd > RUN_BUDGET_USD)).toEqual([]);
  expect(bookedUsd).toBeGreaterThan(billedUsd.all - CENT_OF_A_CENT);

  console.info({
    kills: KILLS,
    ...counts,
    runs: runs.length,
    interrupted: runs.filter(({ status }) => status === "interrupted").length,
    reports: reports.length,
    plans: plans.length,
    callsRun: ran.length,
    callsCutShort: calls.filter(({ state }) => state === "started").length,
    repeatedMessages:
      telegram.messages.length - new Set(telegram.messages.map(({ text }) => text)).size,
    billedUsd,
    bookedUsd,
  });
});
