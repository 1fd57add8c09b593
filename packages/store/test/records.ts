export const START = Date.UTC(2027, 2, 28);

export function run(id, fields = {}) {
  return {
    id,
    agent: "health",
    goal: null,
    host: "web-1",
    trigger: "schedule",
    status: "success",
    verdict: null,
    result: "",
    error: null,
    startedAt: START,
    day: "2027-03-28",
    durationMs: 0,
    revision: null,
    funded: false,
    reservedNanoUsd: 0,
    awaitsRating: false,
    details: {},
    ...fields,
  };
}

export function call(runId, number, fields = {}) {
  return {
    runId,
    call: number,
    at: START,
    model: "my-model",
    costNanoUsd: 100,
    inputTokens: 10,
    outputTokens: 1,
    cacheReadTokens: 2,
    cacheWriteTokens: 3,
    reasoningTokens: 4,
    ...fields,
  };
}

export function rating(runId, value, fields = {}) {
  return { runId, value, source: "owner", note: null, at: START, ...fields };
}

export function plan(runId, fields = {}) {
  return {
    runId,
    agent: "health",
    host: "web-1",
    state: "pending",
    digest: "d1",
    createdAt: START,
    expiresAt: START + 1,
    body: { calls: [] },
    ...fields,
  };
}

export function finding(key, fields = {}) {
  return {
    agent: "health",
    host: "web-1",
    key,
    title: "Disk is full",
    severity: "major",
    state: "open",
    changedAt: START,
    details: { free: 0 },
    ...fields,
  };
}

export function findingEvent(key, fields = {}) {
  return {
    agent: "health",
    host: "web-1",
    key,
    at: START,
    kind: "opened",
    incidentId: null,
    details: { count: 48 },
    ...fields,
  };
}

export function incident(fields = {}) {
  return {
    title: "Disk is full",
    severity: "major",
    startedAt: START,
    endedAt: null,
    details: { suspects: [] },
    ...fields,
  };
}

export function timelineEntry(fields = {}) {
  return {
    host: "web-1",
    at: START,
    kind: "deploy",
    text: "Deployed 1a2b3c4",
    incidentId: null,
    details: { commit: "1a2b3c4" },
    ...fields,
  };
}

export function message(fields = {}) {
  return {
    runId: null,
    channel: "telegram",
    state: "queued",
    createdAt: START,
    nextAttemptAt: START,
    attempts: 0,
    error: null,
    body: { markdown: "Hello" },
    progress: null,
    ...fields,
  };
}

export const KEY = { kind: "cursor", host: "web-1", name: "health" };
