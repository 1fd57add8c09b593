import type { Tables } from "@watch/store";
import { titleOf } from "../alerts/notices.js";
import { addDays, dayOf, instantOf } from "../calendar.js";
import { HOUR_MS, MINUTE_MS } from "../clock.js";
import { bulletList, inlineText } from "../markdown.js";
import { formatUsd } from "../money.js";
import { enqueue } from "../outbox/enqueue.js";
import type { Runtime } from "../runtime.js";
import { defineShelf, shared } from "../state/shelf.js";
import { describeStatus } from "../talk/status-text.js";
import { paragraphs, plural } from "../text.js";
import { readCosts } from "../views/costs.js";

const MAX_LISTED_AGENTS = 30;

const lastDigest = defineShelf<{ day: string }>("digest");
const PLACE = shared("daily");

async function describeDay(runtime: Runtime, day: string, heading: string): Promise<string> {
  const spends = (await readCosts(runtime, 2)).days.filter((spend) => spend.day === day);

  const lines = spends
    .slice(0, MAX_LISTED_AGENTS)
    .map(
      ({ agent, runs, cost_usd }) =>
        `${inlineText(agent)}: ${plural(runs, "run")}, ${formatUsd(cost_usd)}`,
    );

  if (spends.length > lines.length) {
    lines.push(`and ${plural(spends.length - lines.length, "more agent")}`);
  }

  return paragraphs(`**${heading}**`, lines.length > 0 ? bulletList(lines) : "Nothing ran.");
}

/** Once a day, from the store alone: what ran, what it cost, what is open and what waits. */
export async function sendDigestIfDue(runtime: Runtime): Promise<void> {
  const { timezone, reporting } = runtime.project().settings;

  if (!reporting.digestAt) {
    return;
  }

  const { hour, minute } = reporting.digestAt;
  const now = runtime.clock.now();
  const day = dayOf(now, timezone);
  const dueAt = instantOf(Date.parse(day) + hour * HOUR_MS + minute * MINUTE_MS, timezone);
  const isSent = async (tables: Tables): Promise<boolean> =>
    (await lastDigest.get(tables, PLACE))?.day === day;

  if (now < dueAt || (await isSent(runtime.store))) {
    return;
  }

  const markdown = paragraphs(
    await describeStatus(runtime),
    await describeDay(runtime, addDays(day, -1), "Yesterday"),
    await describeDay(runtime, day, "Today so far"),
  );

  await runtime.store.transaction(async (tables) => {
    if (!(await isSent(tables))) {
      await lastDigest.put(tables, PLACE, { day });
      await enqueue(runtime, tables, {
        title: `${titleOf(runtime, "Watch")}: digest for ${day}`,
        markdown,
      });
    }
  });
}
