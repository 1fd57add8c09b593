import { createTables, type Table } from "./create-tables.js";

const USAGE = ["inputTokens", "outputTokens"];

/** Runs are listed for any agent and host, by these facets, without reading other runs. */
const RUN_LISTINGS = [[], ["agent"], ["host"], ["agent", "host"]].flatMap((owner) =>
  [[], ["status"], ["funded"], ["status", "funded"], ["awaitsRating"]].map((facet) => [
    ...owner,
    ...facet,
    "startedAt",
    "position",
  ]),
);

const TABLES: Record<string, Table> = {
  runs: {
    serial: "position",
    text: [
      "id",
      "agent",
      "goal?",
      "host",
      "trigger",
      "status",
      "verdict?",
      "rating?",
      "day",
      "revision?",
      "result",
      "error?",
      "details",
    ],
    integer: [
      "startedAt",
      "durationMs",
      "funded",
      "awaitsRating",
      "reservedNanoUsd",
      "costNanoUsd",
      "hasUnknownCost",
      ...USAGE,
    ],
    unique: ["id"],
    indexes: RUN_LISTINGS,
  },
  runTallies: {
    text: ["key", "agent", "goal?", "day", "revision?", "status", "verdict?", "rating?"],
    integer: ["funded", "runs", "costNanoUsd", "unknownCosts", ...USAGE],
    primaryKey: ["key"],
    indexes: [["day"], ["funded", "day"]],
  },
  spend: {
    text: ["runId", "model"],
    integer: [
      "call",
      "at",
      "costNanoUsd?",
      ...USAGE,
      "cacheReadTokens",
      "cacheWriteTokens",
      "reasoningTokens",
    ],
    primaryKey: ["runId", "call"],
    indexes: [["at"]],
  },
  spendTotals: {
    text: ["key", "agent", "goal?"],
    integer: ["periodStart", "calls", "costNanoUsd", "unknownCosts"],
    primaryKey: ["key"],
    indexes: [["periodStart"]],
  },
  ratings: {
    serial: "position",
    text: ["runId", "value", "source", "note?"],
    integer: ["at"],
    indexes: [["runId", "position"]],
  },
  events: {
    text: ["runId", "body"],
    integer: ["sequence", "at"],
    primaryKey: ["runId", "sequence"],
    indexes: [["at"]],
  },
  plans: {
    text: ["runId", "agent", "host", "state", "digest", "body"],
    integer: ["createdAt", "expiresAt"],
    primaryKey: ["runId"],
    indexes: [["state", "createdAt"]],
  },
  findings: {
    text: ["agent", "host", "key", "title", "severity", "state", "details"],
    integer: ["changedAt"],
    primaryKey: ["agent", "host", "key"],
    indexes: [["state", "changedAt"]],
  },
  memory: {
    text: ["agent", "author", "content"],
    integer: ["version", "at"],
    primaryKey: ["agent", "version"],
    indexes: [],
  },
  outbox: {
    serial: "id",
    text: ["runId?", "channel", "state", "error?", "body", "progress"],
    integer: ["createdAt", "nextAttemptAt", "attempts"],
    indexes: [["state", "id"], ["runId"]],
  },
  state: {
    text: ["kind", "host", "name", "value"],
    integer: [],
    primaryKey: ["kind", "host", "name"],
    indexes: [],
  },
};

export const firstTables = createTables(TABLES);
