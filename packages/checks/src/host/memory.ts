import { z } from "zod";
import { defineCheck } from "../check.js";
import type { Sighting } from "../sighting.js";
import { gapIn, heaviestProcesses, readHost, sightIfFull } from "./read-host.js";

export const memoryCheck = defineCheck({
  id: "memory",
  declaration: {
    title: "Memory",
    needs: "It needs nothing. Inside a container with a memory limit, it looks at that limit too.",
    raises: {
      memory: "Use is past `memory_percent`. Halfway from there to full, it is major.",
      "memory:container": "The container is near its limit, by the same rule.",
      "memory:killed": "A process in the container was killed for lack of memory. This is major.",
    },
  },
  state: z.object({ kills: z.number().optional() }),

  async look({ shared, settings, state }) {
    const host = await shared(readHost);
    const detail = heaviestProcesses(host, "memory_bytes");
    const kills = host.container?.oom_kills;
    const newKills = (kills ?? 0) - (state?.kills ?? Number.POSITIVE_INFINITY);

    const uses = [
      { key: "memory", title: "Memory", percent: host.memory?.used_percent },
      {
        key: "memory:container",
        title: "The container's memory",
        percent: host.container?.memory_used_percent,
      },
    ].flatMap(({ percent, ...use }) => (percent === undefined ? [] : [{ ...use, percent }]));

    const killed: Sighting = {
      key: "memory:killed",
      severity: "major",
      title: "A process was killed for lack of memory",
      detail,
      facts: { cause: "resource_exhausted", kind: "event", count: newKills },
    };

    return {
      sightings: [
        ...uses.flatMap((use) =>
          sightIfFull(use.percent, settings.memoryPercent, { ...use, detail }),
        ),
        ...(newKills > 0 ? [killed] : []),
      ],
      samples: uses.map(({ key, percent }) => ({ name: key, value: percent, unit: "percent" })),
      gaps: [
        ...gapIn(host, "memory", { kind: "failed", subject: "Memory", hides: ["memory"] }),
        ...gapIn(host, "container", { kind: "skipped", subject: "Container", hides: ["memory:*"] }),
        ...gapIn(host, "processes", { kind: "skipped", subject: "Processes", hides: [] }),
      ],
      state: { kills },
      summary:
        uses.map(({ title, percent }) => `${title}: ${percent.toFixed(0)}% used`).join(". ") ||
        undefined,
    };
  },
});
