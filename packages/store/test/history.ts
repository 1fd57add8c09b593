import {
  call,
  finding,
  findingEvent,
  incident,
  KEY,
  message,
  plan,
  rating,
  run,
  START,
  timelineEntry,
} from "./records.js";

async function writeFormat1(tables, host) {
  await tables.runs.insert(run("first", { host, funded: true, result: "a\0b \ud800 é" }));
  await tables.runs.insert(run("second", { host: "web-2", goal: "product", awaitsRating: true }));
  await tables.spend.put(call("first", 1, { costNanoUsd: 5_000_000_000 }));
  await tables.spend.put(call("first", 2, { costNanoUsd: null }));
  await tables.ratings.append(rating("first", "neutral"));
  await tables.ratings.append(rating("first", "useful", { note: "Caught it" }));
  await tables.events.append([{ runId: "first", sequence: 1, at: START, body: { type: "start" } }]);
  await tables.plans.put(plan("first", { host }));
  await tables.findings.put(finding("disk", { host }));
  await tables.memory.append({ agent: "health", content: "Notes", author: "model", at: START });
  await tables.outbox.add(message({ runId: "first" }));
  await tables.state.put({ ...KEY, host }, { offset: 7 });
  await tables.state.put({ ...KEY, host: "" }, "shared");
}

async function writeFormat2(tables, host) {
  const { id } = await tables.incidents.add(incident());

  await tables.findingHistory.append([findingEvent("disk", { host, incidentId: id })]);
  await tables.timeline.append([timelineEntry({ host })]);
  await tables.series.put([
    {
      agent: "health",
      host,
      name: "requests",
      at: START,
      details: { unit: "count" },
      baseline: { count: 2 },
      week: "[0]",
      points: [
        { at: START - 5 * 86_400_000, value: 1.5, low: null, high: null },
        { at: START, value: 7, low: 0, high: 2.5 },
      ],
    },
  ]);
}

const WRITERS = [writeFormat1, writeFormat2];

export const NEWEST_FORMAT = WRITERS.length;

/** Something in every table of a format. `fixtures/format-N.db` holds exactly this. */
export async function writeHistory(store, host = "web-1", format = NEWEST_FORMAT) {
  await store.transaction(async (tables) => {
    for (const write of WRITERS.slice(0, format)) {
      await write(tables, host);
    }
  });
}

export async function readHistory(store) {
  const series = await store.series.list();

  return {
    runs: await store.runs.list(),
    tally: await store.runs.tally(),
    calls: await store.spend.list("first"),
    totals: await store.spend.totalsSince(START),
    ratings: await store.ratings.list("first"),
    events: await store.events.list("first"),
    plans: await store.plans.list({ state: "pending" }),
    findings: await store.findings.list(),
    findingHistory: await store.findingHistory.list({}),
    incidents: await store.incidents.list(),
    timeline: await store.timeline.list({}),
    series,
    points: await Promise.all(series.map((key) => store.series.points(key, 0, START))),
    memory: await store.memory.list("health"),
    outbox: await store.outbox.list({}),
    state: await store.state.list(KEY.kind),
  };
}
