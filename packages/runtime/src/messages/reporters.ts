import {
  createEmailReporter,
  createNtfyReporter,
  createSlackReporter,
  createTelegramReporter,
  createWebhookReporter,
  type Reporter,
} from "@watch/reporters";
import type { Settings } from "../project/settings.js";
import { SECOND_MS } from "../util/clock.js";

/** A longer wait belongs in the outbox, where it blocks nothing and survives a restart. */
const maxWaitMs = 5 * SECOND_MS;

export function createReporters(reporting: Settings["reporting"]): Reporter[] {
  const { telegram, slack, email, ntfy, webhook } = reporting;

  const reporters = [
    telegram && createTelegramReporter({ ...telegram, maxWaitMs }),
    slack && createSlackReporter({ ...slack, maxWaitMs }),
    email && createEmailReporter({ ...email, maxWaitMs }),
    ntfy && createNtfyReporter({ ...ntfy, maxWaitMs }),
    webhook && createWebhookReporter({ ...webhook, maxWaitMs }),
  ];

  return reporters.filter((reporter) => reporter !== undefined);
}
