import { expect, it } from "vitest";
import { onBothDatabases, open } from "./databases.js";
import { findingEvent, incident, START, timelineEntry } from "./records.js";

onBothDatabases("incidents", (location) => {
  it("lists the open ones, and those that ended since a time, newest first", async () => {
    const { incidents } = await open(location());
    const first = await incidents.add(incident());
    const second = await incidents.add(incident({ startedAt: START + 1 }));
    const ended = { ...second, title: "Over", endedAt: START + 5, details: { count: 2 } };

    await incidents.update(ended);

    expect(await incidents.get(second.id)).toEqual(ended);
    expect(await incidents.list()).toEqual([first]);
    expect(await incidents.list({ endedSince: START + 5 })).toEqual([ended, first]);
    expect(await incidents.list({ endedSince: START + 6 })).toEqual([first]);
  });

  it("gives a finding's history in order, and the timeline by time", async () => {
    const { findingHistory, timeline } = await open(location());
    const events = [
      findingEvent("a"),
      findingEvent("b", { incidentId: 1 }),
      findingEvent("a", { kind: "resolved" }),
    ];
    const entries = [
      timelineEntry({ at: START + 2 }),
      timelineEntry({ incidentId: 1 }),
      timelineEntry({ at: START + 1 }),
    ];

    await findingHistory.append(events);
    await timeline.append(entries);

    expect(await findingHistory.list({ agent: "health", key: "a" })).toEqual([
      events[0],
      events[2],
    ]);
    expect(await findingHistory.list({ incidentId: 1 })).toEqual([events[1]]);
    expect(await timeline.list({ incidentId: null })).toEqual([entries[2], entries[0]]);
    expect(await timeline.list({ incidentId: 1 })).toEqual([entries[1]]);
    expect(await timeline.list({ since: START + 1, until: START + 1 })).toEqual([entries[2]]);
  });

  it("prunes ended incidents, and keeps the past of one that is still open", async () => {
    const { incidents, findingHistory, timeline } = await open(location());
    const lasting = await incidents.add(incident());
    const ended = await incidents.add(incident({ endedAt: START + 1 }));
    const owners = [lasting.id, ended.id, null].map((incidentId) => ({ incidentId }));

    await findingHistory.append(owners.map((owner) => findingEvent("a", owner)));
    await timeline.append(owners.map(timelineEntry));

    await incidents.deleteEndedBefore(START + 2);
    await findingHistory.deleteBefore(START + 2);
    await timeline.deleteBefore(START + 2);

    expect(await incidents.list({ endedSince: 0 })).toEqual([lasting]);
    expect(await findingHistory.list({})).toEqual([findingEvent("a", owners[0])]);
    expect(await timeline.list({})).toEqual([timelineEntry(owners[0])]);
    expect((await incidents.add(incident())).id).toBe(ended.id + 1);
  });
});
