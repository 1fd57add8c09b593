import { spawnSync } from "node:child_process";
import { appendFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Random } from "@watch/testing/random";
import { startFakeTelegram } from "@watch/testing/telegram";
import { onTestFinished } from "vitest";
import { agentFile, createProject } from "../watchd.js";

export const GOAL_BUDGET_USD = 0.03;
export const RUN_BUDGET_USD = 0.01;

/** 1,000 tokens in and 1,000 out, at $1 a million. */
const CALL_USD = 0.002;
const USAGE = { input: 1000, output: 1000 };

const TELEGRAM_FAULTS = [
  "drop",
  "drop-answer",
  { status: 502 },
  { status: 429, retryAfterSeconds: 1 },
];

const ONE_FINDING_A_LINE = `
for _, group in ipairs(watch.logs("app.log", { since = "last_run" }).groups) do
  for line = group.first_line, group.last_line do
    watch.finding{ key = line, title = "error-" .. line .. "-end", severity = "minor" }
  end
end
state.looks = (state.looks or 0) + 1
local judgement = watch.record("looks", state.looks)
assert(type(judgement) == "table", judgement)`;

/** A certificate stands alone, so each is an incident of its own. */
const ONE_INCIDENT_A_SITE = `
for site in watch.read_file("expired.txt"):gmatch("site%-%d+%-end") do
  watch.finding{ key = site, title = "The certificate of " .. site .. " is over", severity = "major" }
end`;

const EVERY_SECOND = "schedule: 1s\ncritical: true\nbudget: 0.05";

const CHECK_SETTINGS = `${EVERY_SECOND}\nprobe: check.lua\nresolve_after: 1d`;

const FILES = {
  "app.log": "",
  "ran.txt": "",
  "check.lua": ONE_FINDING_A_LINE,
  "agents/check.md": agentFile(CHECK_SETTINGS, "Be the checker."),
  "expired.txt": "",
  "sites.lua": ONE_INCIDENT_A_SITE,
  "agents/sites.md": agentFile(`${EVERY_SECOND}\nprobe: sites.lua\nresolve_after: 0`, ""),
  "agents/fixer.md": agentFile(`${EVERY_SECOND}\ngate: true`, "Be the fixer."),
  "agents/writer.md": agentFile(EVERY_SECOND, "Be the writer."),
  "agents/spender.md": agentFile(
    `schedule: 1s\ncritical: true\nbudget: ${RUN_BUDGET_USD}\ngoal: small`,
    "Be the spender.",
  ),
  "goals/small.md": agentFile(`daily_budget: ${GOAL_BUDGET_USD}\nauthority: observe`, "Spend."),
};

/** A zone where it is about noon, so that no budget turns during the test. */
function middayZone() {
  const hoursBehind = new Date().getUTCHours() - 12;

  return `Etc/GMT${hoursBehind < 0 ? "" : "+"}${hoursBehind}`;
}

/** A question comes with the conversation before it. */
const byNumber = new Intl.Collator("en", { numeric: true }).compare;

function replyOf({ prompt, messages, index }) {
  const hasRunScript = messages.at(-1).role === "tool";
  const question = prompt
    .match(/question-\d+-end/g)
    ?.sort(byNumber)
    .at(-1);

  if (question) {
    return { text: `answer-to-${question}` };
  }

  if (prompt.includes("Be the spender")) {
    return { lua: "return 1" };
  }

  if (prompt.includes("fixer") && !hasRunScript) {
    const call = (name) => `watch.exec("echo ${index}${name} >> ran.txt && sleep 0.1")`;

    return { lua: ["a", "b", "c"].map(call).join("\n") };
  }

  return { text: `report-${index}-end` };
}

/** A project whose model, Telegram and disk fail at random, until `calm` is called. */
export async function createOrdeal(random: Random) {
  const telegram = await startFakeTelegram({ maxPollMs: 200 });
  const counts = { modelFaults: 0, telegramFaults: 0, diskFaults: 0, presses: 0, errors: 0 };
  const questions: { text: string; reply?: string }[] = [];
  const expired: string[] = [];
  const billedUsd = { all: 0, spender: 0 };
  let faultRate = 0.15;

  const project = await createProject({
    files: FILES,
    settings: {
      timezone: middayZone(),
      daily_budget: 1000,
      reporting: {
        telegram: {
          bot_token: telegram.botToken,
          api_root: telegram.apiRoot,
          recipients: "7",
          chunk_pacing_ms: 0,
        },
      },
    },

    async model(request) {
      if (random() < faultRate) {
        counts.modelFaults += 1;

        return random() < 0.5 ? { status: 503 } : { drop: true };
      }

      // A provider bills what it answers, whether or not the client lives to hear it.
      const output = Math.min(USAGE.output, request.maxOutputTokens ?? USAGE.output);
      const costUsd = (CALL_USD * (USAGE.input + output)) / (USAGE.input + USAGE.output);

      billedUsd.all += costUsd;
      billedUsd.spender += request.prompt.includes("Be the spender") ? costUsd : 0;
      await sleep(random() * 100);

      return { ...replyOf(request), usage: { ...USAGE, output } };
    },
  });

  onTestFinished(() => telegram.close());

  telegram.failWhen(() => {
    const isFault = random() < faultRate;

    counts.telegramFaults += Number(isFault);

    return isFault && TELEGRAM_FAULTS[Math.floor(random() * TELEGRAM_FAULTS.length)];
  });

  /** Lowers the process's limit on file size, so that its writes fail as on a full disk. */
  async function failDisk(pid: number) {
    const limitBytes = Math.floor(random() * statSync(join(project.dir, ".watchd/watchd.db")).size);
    const limitTo = (limit) =>
      spawnSync("prlimit", [`--pid=${pid}`, `--fsize=${limit}:`]).status === 0;

    counts.diskFaults += Number(limitTo(limitBytes));
    await sleep(random() * 500);
    limitTo("unlimited");
  }

  /** Presses the newest Approve buttons, again and again. An answer may never come. */
  function pressApprove() {
    const offered = telegram.messages.filter(({ buttons }) => buttons[0]?.label === "Approve");

    for (const message of offered.slice(-2)) {
      counts.presses += 1;
      telegram.press("Approve", { message });
    }
  }

  function logError() {
    counts.errors += 1;
    appendFileSync(join(project.dir, "app.log"), `ERROR payment ${counts.errors} failed\n`);
  }

  /** Lets one more certificate expire, and renews all but the newest `kept`. */
  function expireCertificate(kept: number) {
    expired.push(`site-${expired.length + 1}-end`);
    project.write({ "expired.txt": expired.slice(-kept).join("\n") });
  }

  function askQuestion() {
    const question: (typeof questions)[number] = { text: `question-${questions.length + 1}-end` };

    questions.push(question);
    telegram.command(question.text, { chatId: 7 }).then((reply) => {
      question.reply = reply;
    });
  }

  function calm() {
    faultRate = 0;
  }

  return {
    project,
    telegram,
    counts,
    billedUsd,
    questions,
    failDisk,
    pressApprove,
    logError,
    expireCertificate,
    askQuestion,
    calm,
  };
}
