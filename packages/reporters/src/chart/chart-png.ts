import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { promisify } from "node:util";
import type { Chart } from "../reporter.js";
import { shortLine } from "../text.js";
import { chartSvg } from "./chart-svg.js";

const MAX_POINTS = 2000;
const RENDER_TIMEOUT_MS = 5000;
const MAX_REASON_CHARS = 200;

/**
 * The renderer gets a process of its own, so that its memory goes back to the machine and a hang
 * can be ended. Optimising its WebAssembly would cost more than one picture does.
 */
async function render(svg: string): Promise<Uint8Array> {
  const program = createRequire(import.meta.url).resolve("#svg-to-png");

  const rendering = promisify(execFile)(process.execPath, ["--liftoff-only", program], {
    encoding: "buffer",
    env: {},
    timeout: RENDER_TIMEOUT_MS,
  });

  // A renderer that has died is reported by its exit.
  rendering.child.stdin?.on("error", () => {}).end(svg);

  return (await rendering).stdout;
}

/** Never fails: a message goes out without its chart, and with a note that says why. */
export async function chartPng(
  chart: Chart | undefined,
): Promise<{ png?: Uint8Array; notes: string[] }> {
  if (!chart) {
    return { notes: [] };
  }

  try {
    const svg = chartSvg({ ...chart, points: chart.points.slice(-MAX_POINTS) });

    return { png: await render(svg), notes: [] };
  } catch (error) {
    return { notes: [missingChartNote(error)] };
  }
}

export function missingChartNote(error: unknown): string {
  return `Note: the chart was left out: ${shortLine((error as Error).message, MAX_REASON_CHARS)}`;
}
