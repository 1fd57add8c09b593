import type { Figure, SuiteOptions } from "../../suite.js";
import { median } from "../../timing.js";
import { type Outcome, simulateSite } from "./simulate.js";
import { PROFILES } from "./site.js";

const WITHIN_MINUTES = 45;
const TARGET_SHARE = 0.9;
const MAX_FALSE_ALARMS = 2;

function isCaught({ minutes }: Outcome["faults"][number]): boolean {
  return minutes !== undefined && minutes <= WITHIN_MINUTES;
}

export default async function* sites({ scratchDir }: SuiteOptions): AsyncIterable<Figure> {
  for (const historyDays of [14, 0]) {
    const history = historyDays > 0 ? `${historyDays} days of logs` : "no history";
    const all: Outcome["faults"] = [];

    for (const [index, profile] of PROFILES.entries()) {
      const seed = historyDays + index;
      const { faults, falseAlarms } = await simulateSite(scratchDir(), profile, historyDays, seed);
      const missed = faults.filter((fault) => !isCaught(fault)).map(({ name }) => name);

      all.push(...faults);

      yield {
        name: `${profile.name} site with ${history}, false alarms in its first week`,
        measured: [
          falseAlarms.length,
          ...falseAlarms.map((alarm) => `false: ${alarm}`),
          ...missed.map((name) => `missed or late: ${name}`),
        ].join("\n      "),
        target: {
          text: `at most ${MAX_FALSE_ALARMS}`,
          met: falseAlarms.length <= MAX_FALSE_ALARMS,
        },
      };
    }

    const caught = all.filter(isCaught);

    yield {
      name: `faults caught within ${WITHIN_MINUTES} minutes, with ${history}`,
      measured: `${caught.length} of ${all.length}, in a median of ${median(caught.map(({ minutes = 0 }) => minutes))} minutes`,
      target: { text: `${100 * TARGET_SHARE}%`, met: caught.length >= TARGET_SHARE * all.length },
    };
  }
}
