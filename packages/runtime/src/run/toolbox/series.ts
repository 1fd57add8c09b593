import { type Capability, CapabilityError, defineCapability } from "@watch/capabilities";
import { z } from "zod";
import { WatchError } from "../../contracts/watch-error.js";
import { readSignalHistory, readSignals } from "../../records/series/read.js";
import { loadSeries, MAX_SERIES, type RunSeries } from "../../records/series/stored.js";
import type { StoreContext } from "../../state/context.js";
import { SECOND_MS } from "../../util/clock.js";
import { oneLine } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";

const MAX_NAME_CHARS = 200;
const MAX_SAMPLES_PER_RUN = 100;
const SHOWN_POINTS = 100;

/** The agent's series, loaded when a run first needs them. */
export async function seriesOf({ store }: StoreContext, run: ActiveRun): Promise<RunSeries> {
  run.results.series ??= await loadSeries(store, run.stateKey, run.now());

  return run.results.series;
}

function createRecord(context: StoreContext, run: ActiveRun): Capability {
  return defineCapability({
    name: "record",
    description: "Saves a sample of a series. Gives {unusual, low, high}.",
    args: z.object({
      name: z.string().trim().min(1).max(MAX_NAME_CHARS),
      value: z.number().min(-1e100).max(1e100),
    }),
    effect: "note",
    async handler({ value, ...args }) {
      const name = oneLine(run.project.mask.apply(args.name));
      const series = await seriesOf(context, run);

      if (!series.hasRoomFor(name)) {
        throw new CapabilityError("too_large", `an agent keeps at most ${MAX_SERIES} series`);
      }

      if ((series.observed.get(name)?.points.length ?? 0) >= MAX_SAMPLES_PER_RUN) {
        throw new CapabilityError(
          "too_large",
          `a run records at most ${MAX_SAMPLES_PER_RUN} samples of a series`,
        );
      }

      const { unusual, low, high } = series.observe({ name, value, at: run.now() });

      return { unusual, low, high };
    },
  });
}

function createSeries({ store }: StoreContext, run: ActiveRun): Capability {
  const { host, name: agent } = run.stateKey;

  async function historyOf(name: string, since: string | number): Promise<unknown> {
    const query = {
      host,
      since: typeof since === "number" ? since * SECOND_MS : since,
      points: SHOWN_POINTS,
    };
    const history =
      (await readSignalHistory(store, name, run.now(), { ...query, agent })) ??
      (await readSignalHistory(store, name, run.now(), query));

    if (!history) {
      throw new CapabilityError("not_found", `there is no series ${name} yet: series() lists them`);
    }

    return history.points.map((point) => ({ ...point, at: Math.floor(point.at / SECOND_MS) }));
  }

  return defineCapability({
    name: "series",
    description: "A series' history: {{at, value, low, high}}. With no name, the names.",
    args: z.object({
      name: z.string().optional(),
      since: z.union([z.string(), z.number()]).default("24h"),
    }),
    effect: "read",
    async handler({ name, since }) {
      if (name === undefined) {
        return [...new Set((await readSignals(store, { host })).map((signal) => signal.name))];
      }

      return historyOf(name, since).catch((error) => {
        throw error instanceof WatchError
          ? new CapabilityError("bad_argument", error.message)
          : error;
      });
    },
  });
}

export function createSeriesFunctions(context: StoreContext, run: ActiveRun): Capability[] {
  return [createRecord(context, run), createSeries(context, run)];
}
