// Short by default. For the long run: WATCH_TEST_SLOW=1 WATCH_TEST_KILLS=200 npm test -- faults
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createWatch } from "@watch/runtime";
import { seededRandom } from "@watch/testing/random";
import { expect, it, onTestFinished, vi } from "vitest";
import { createOrdeal, GOAL_BUDGET_USD, RUN_BUDGET_USD } from "./ordeal.js";

const KILLS = Number(process.env.WATCH_TEST_KILLS ?? 12);
const SEED = Number(process.env.WATCH_TEST_SEED ?? 1);

/** One message lists 20 changes. */
const MAX_UNSEEN_ERRORS = 15;
const EXPIRED_AT_ONCE = 6;
const MAX_BACKOFF_MS = 2000;
/** A long run that approves next to nothing proves nothing. */
const KILLS_PER_CALL = 20;
const CENT_OF_A_CENT = 0.0001;

async function inspect(project, read) {
  const watch = await createWatch({ dir: project.dir, env: project.env });

  try {
    return await read(watch);
  } finally {
    await watch.close();
  }
}

async function errorsOf(watch) {
  return (await watch.findings()).filter(({ agent }) => agent === "check");
}

/** Crashes in a row hold an agent back for ever longer, which would leave nothing to kill. */
async function endBackOffs(project, watch) {
  for (const { file, next_due_at } of (await watch.status()).agents) {
    if (Date.parse(next_due_at) > Date.now() + MAX_BACKOFF_MS) {
      project.write({ [file]: `${project.read(file)}Again.\n` });
    }
  }
}

/** Mostly while it is at work, and now and then while it starts. */
async function waitForMoment(ordeal, random) {
  const { requests } = ordeal.project.model;
  const before = requests.length;

  if (random() < 0.85) {
    await vi.waitUntil(() => requests.length > before, { timeout: 5000 }).catch(() => {});
  }

  await sleep(random() * 1500);
}

async function killOnce(ordeal, random) {
  const { project, counts } = ordeal;

  const seen = await inspect(project, async (watch) => {
    await endBackOffs(project, watch);

    return errorsOf(watch);
  });

  if (counts.errors - seen.length < MAX_UNSEEN_ERRORS) {
    ordeal.logError();
  }

  ordeal.expireCertificate(EXPIRED_AT_ONCE);
  ordeal.askQuestion();

  const { child, ended } = project.start("up");

  ordeal.pressApprove();
  await waitForMoment(ordeal, random);

  if (random() < 0.4) {
    await ordeal.failDisk(child.pid);
  }

  await sleep(random() * 500);
  child.kill("SIGKILL");

  const { code, stdout, stderr } = await ended;

  // A disk that fails before the scheduler has started refuses the start, and says so.
  const wasRefused = !(stdout + stderr).includes("Ctrl-C") && /store .* unavailable/.test(stderr);

  expect(code, `It ended by itself: ${stderr}`).toBe(wasRefused && code !== null ? 1 : null);
}

/** Only a scheduler listens to the chat. */
async function answerBacklog({ project, questions }) {
  const { child, ended } = project.start("up");

  await vi.waitFor(() => expect(questions.filter(({ reply }) => !reply)).toEqual([]), 60_000);
  child.kill("SIGTERM");
  await ended;
}

/** With no more faults, lets the backlog clear, and then renews every certificate. */
async function recover(ordeal) {
  const { project, counts } = ordeal;

  ordeal.calm();
  await answerBacklog(ordeal);

  const watch = await createWatch({ dir: project.dir, env: project.env });

  onTestFinished(() => watch.close());

  const runUntilOpen = (certificates) =>
    vi.waitFor(
      async () => {
        await endBackOffs(project, watch);
        await watch.runDue();
        expect(await errorsOf(watch)).toHaveLength(counts.errors);
        expect(await watch.findings()).toHaveLength(counts.errors + certificates);
        expect((await watch.status()).undelivered).toEqual([]);
      },
      { timeout: 60_000, interval: 1000 },
    );

  await runUntilOpen(Math.min(KILLS, EXPIRED_AT_ONCE));
  project.write({ "expired.txt": "" });
  await runUntilOpen(0);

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
  timeout: 240_000 + KILLS * 20_000,
}, async () => {
  const random = seededRandom(SEED);
  const ordeal = await createOrdeal(seededRandom(SEED + 1));
  const { project, telegram, counts, billedUsd, questions } = ordeal;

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
    ...Array.from({ length: counts.errors }, (_, index) => `error-${index + 1}-end`),
    ...reports.map(({ result }) => result),
    ...plans.map(({ plan }) => plan.calls[0].preview),
  ];

  expect(owed.filter((text) => !told.includes(text))).toEqual([]);

  // Each finding is in one incident. Each incident is announced once, and so is its end.
  const incidents = await watch.incidents({ all: true });
  const members = incidents.flatMap(({ findings }) => findings.map(({ key }) => key));
  const ended = incidents.filter(({ state }) => state === "resolved");

  expect(members.sort()).toEqual(
    (await watch.findings({ all: true })).map(({ key }) => key).sort(),
  );
  expect(ended.filter(({ announced }) => announced)).not.toEqual([]);

  // One that ends within seconds, while its page waits for other runs, is never announced.
  for (const { id, state } of incidents.filter((one) => one.announced || one.state === "open")) {
    const { timeline } = await watch.incident(id);
    const texts = telegram.messages
      .map(({ text }) => text)
      .filter((text) => new RegExp(`watchd incidents ${id}\\b`).test(text));
    const timesOf = (words) => timeline.filter(({ text }) => text === words).length;
    const endings = Number(state === "resolved");

    expect([timesOf("Announced"), timesOf("Announced the recovery")]).toEqual([1, endings]);
    expect(texts.some((text) => text.includes("Opened:"))).toBe(true);
    expect(texts.some((text) => text.includes("Resolved after"))).toBe(endings === 1);
  }

  // A sample is kept if and only if its look is.
  const { points } = await watch.signalHistory("looks", { points: 10_000 });

  expect(points.length).toBeGreaterThan(1);
  expect(points.map(({ value }) => value)).toEqual(points.map((_, index) => index + 1));

  // Every question got a reply, and none was put to the model in two runs or got another's answer.
  const answered = questions.filter(({ reply }) => reply.includes("answer-to-"));
  const asks = runs.filter(({ trigger }) => trigger === "manual");
  const answers = asks.filter(({ status }) => status === "success").map(({ result }) => result);

  expect(answered).not.toEqual([]);
  expect(answered.filter(({ text, reply }) => !reply.includes(text))).toEqual([]);
  expect(answers).toEqual([...new Set(answers)]);
  expect(asks.length).toBeLessThanOrEqual(questions.length);

  // No approved call ran twice, and the record says truly which ones ran.
  const ran = project.read("ran.txt").match(/\d+[abc]\n/g) ?? [];
  const calls = plans.flatMap(({ plan }) => plan.calls);
  const hasRun = ({ preview }) => ran.includes(`${preview.split(" ")[1]}\n`);

  expect(ran.length).toBeGreaterThanOrEqual(Math.floor(KILLS / KILLS_PER_CALL));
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
    incidents: incidents.length,
    announced: incidents.filter(({ announced }) => announced).length,
    incidentsEnded: ended.length,
    samples: points.length,
    questions: questions.length,
    answered: answered.length,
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
