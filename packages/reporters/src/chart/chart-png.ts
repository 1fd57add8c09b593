import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import type { Chart } from "../reporter.js";
import { chartSvg } from "./chart-svg.js";

const MAX_POINTS = 2000;

let loading: ReturnType<typeof loadRenderer> | undefined;

/** The font ships with the package, since a server often has none. */
async function loadRenderer() {
  const { resolve } = createRequire(import.meta.url);
  const { initWasm, Resvg } = await import("@resvg/resvg-wasm");
  const font = await readFile(resolve("@fontsource/lato/files/lato-latin-400-normal.woff2"));

  await initWasm(await readFile(resolve("@resvg/resvg-wasm/index_bg.wasm")));

  return (svg: string): Uint8Array => {
    const renderer = new Resvg(svg, { font: { fontBuffers: [font] } });
    const image = renderer.render();
    const png = image.asPng();

    image.free();
    renderer.free();

    return png;
  };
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

    loading ??= loadRenderer();

    return { png: (await loading)(svg), notes: [] };
  } catch (error) {
    return { notes: [missingChartNote(error)] };
  }
}

export function missingChartNote(error: unknown): string {
  return `Note: the chart was left out: ${error instanceof Error ? error.message : error}`;
}
