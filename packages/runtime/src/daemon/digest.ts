import type { Tables } from "@watch/store";
import { z } from "zod";
import { describeStatus } from "../chat/status-text.js";
import type { MessageContext } from "../messages/context.js";
import { enqueue, titleOf } from "../messages/enqueue.js";
import type { ModelContext } from "../project/models.js";
import { readCosts } from "../queries/costs.js";
import type { StoreContext } from "../state/context.js";
import { defineState, sharedKey } from "../state/state-table.js";
import { addDays, dayOf, instantOf } from "../util/calendar.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../util/clock.js";
import { bulletList, inlineText } from "../util/markdown.js";
import { formatUsd } from "../util/money.js";
import { paragraphs, plural } from "../util/text.js";

const MAX_LISTED_AGENTS = 30;

const lastDigest = defineState("digest", z.object({ day: z.string(), at: z.number().optional() }));
const STATE_KEY = sharedKey("daily");

async function describeDay(context: StoreContext, day: string, heading: string): Promise<string> {
  const spends = (await readCosts(context, 2)).days.filter((spend) => spend.day === day);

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

/** Once a day, from the store alone: the incidents, what waits, what ran and what it cost. */
export async function sendDigestIfDue(context: MessageContext & ModelContext): Promise<void> {
  const { timezone, reporting } = context.project().settings;

  if (!reporting.digestAt) {
    return;
  }

  const { hour, minute } = reporting.digestAt;
  const now = context.clock.now();
  const day = dayOf(now, timezone);
  const dueAt = instantOf(Date.parse(day) + hour * HOUR_MS + minute * MINUTE_MS, timezone);
  const isSent = async (tables: Tables): Promise<boolean> =>
    (await lastDigest.get(tables, STATE_KEY))?.day === day;

  if (now < dueAt || (await isSent(context.store))) {
    return;
  }

  const markdown = paragraphs(
    await describeStatus(
      context,
      (await lastDigest.get(context.store, STATE_KEY))?.at ?? now - DAY_MS,
    ),
    await describeDay(context, addDays(day, -1), "Yesterday"),
    await describeDay(context, day, "Today so far"),
  );

  await context.store.transaction(async (tables) => {
    if (!(await isSent(tables))) {
      await lastDigest.put(tables, STATE_KEY, { day, at: now });
      await enqueue(context, tables, {
        title: `${titleOf(context, "Watch")}: digest for ${day}`,
        markdown,
      });
    }
  });
}
