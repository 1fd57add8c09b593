import { defineCheck } from "../check.js";
import type { Sighting } from "../sighting.js";
import { counted } from "../text.js";
import { heaviestProcesses, readHost } from "./read-host.js";

export const loadCheck = defineCheck({
  id: "load",
  declaration: {
    title: "Load",
    needs: "It needs nothing.",
    raises: { load: "The load has been past `load_per_core` for 15 minutes. This is minor." },
  },

  async look({ shared, settings }) {
    const host = await shared(readHost);
    const { cores, load5, load15 } = host.cpu;
    const summary = `${load15.toFixed(1)} over 15 minutes, on ${counted(cores, "core")}`;

    // Both averages, so that neither a short burst nor the tail of an old one counts.
    const isHigh = Math.min(load5, load15) >= settings.loadPerCore * cores;

    const sighting: Sighting = {
      key: "load",
      severity: "minor",
      title: `The load is ${summary}`,
      detail: heaviestProcesses(host, "cpu_percent"),
      facts: { cause: "slowness", kind: "state", series: "load" },
    };

    return {
      sightings: isHigh ? [sighting] : [],
      samples: [{ name: "load", value: load5 }],
      summary: `Load: ${summary}`,
    };
  },
});
