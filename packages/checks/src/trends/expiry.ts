import type { Group } from "@watch/logs";
import { defineCheck } from "../check.js";
import { readLogs } from "../logs/read-logs.js";
import { epochOf, titleOf } from "../logs/sight-error.js";
import type { Sighting } from "../sighting.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../time.js";
import { READ_TIMEOUT_MS } from "./feed.js";

const WARNING_DAYS = 7;
const MAX_RAISED = 5;

/** Tokens, sessions and passwords are left out: they end all the time, and are usually a user's. */
const EXPIRY =
  /\b(certificate|cert|(?:api|access|signing|licen[cs]e) key|client secret)\b.{0,80}?\bexpir(?:es?|ing) (?:in (\d+) ?(minute|hour|day)s?|(?:on|at) (\d{4}-\d\d-\d\d)|(today|tomorrow))/i;

const UNIT_MS: Record<string, number> = { minute: MINUTE_MS, hour: HOUR_MS, day: DAY_MS };

function sightExpiry(group: Group, now: number): Sighting[] {
  const entry = group.latest ?? group.sample;
  const [said, thing = "", amount, unit = "", date, nearDay] = EXPIRY.exec(entry) ?? [];
  const loggedAt = epochOf(group.last_at) ?? now;
  const endsAt = date
    ? Date.parse(date)
    : loggedAt + (nearDay ? 0 : Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? 0));

  if (!said || !(endsAt - now <= WARNING_DAYS * DAY_MS) || /\brenew(ing|ed)\b/i.test(entry)) {
    return [];
  }

  return [
    {
      key: `expiry:${group.key}`,
      severity: "minor",
      title: `${titleOf(group).split(thing, 1)[0]}${said}`,
      detail: `Renew the ${thing} before then. ${group.path} says:\n${entry}`,
      once: true,
    },
  ];
}

export const expiryCheck = defineCheck({
  id: "expiry",
  declaration: {
    title: "Credentials that are about to expire",
    needs: "It needs only the logs.",
    raises: {
      "expiry:*": `A warning says that a certificate, a key or a client secret expires within ${WARNING_DAYS} days, and not that it is being renewed. You are told once.`,
    },
  },
  timeoutMs: READ_TIMEOUT_MS,
  applies: ({ settings }) => settings.logs !== "off",

  async look({ shared, now }) {
    const warnings = (await shared(readLogs)).groups.filter(
      ({ level, request }) => level === "warning" && !request,
    );

    return { sightings: warnings.flatMap((group) => sightExpiry(group, now)).slice(0, MAX_RAISED) };
  },
});
