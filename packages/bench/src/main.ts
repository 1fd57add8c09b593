import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { Figure, Suite } from "./suite.js";

const suitesUrl = new URL("./suites/", import.meta.url);

function formatFigure({ name, measured, target }: Figure): string {
  const row = `  ${name}: ${measured}`;

  return target ? `${row}  [${target.met ? "met" : "MISSED"}: ${target.text}]` : row;
}

const { values, positionals } = parseArgs({
  options: { loghub: { type: "string" }, series: { type: "string" }, earlier: { type: "string" } },
  allowPositionals: true,
});

const available = readdirSync(suitesUrl);
const unknown = positionals.find((name) => !available.includes(name));

if (unknown) {
  console.error(`There is no suite "${unknown}". Choose from: ${available.join(", ")}.`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);

for (const name of positionals.length > 0 ? positionals : available) {
  const suite: Suite = (await import(new URL(`${name}/index.js`, suitesUrl).href)).default;

  console.log(`\n${name}`);

  const scratchRoot = mkdtempSync(join(tmpdir(), "watch-bench-"));
  const scratchDir = (): string => mkdtempSync(join(scratchRoot, `${name}-`));

  try {
    for await (const figure of suite({
      loghubDir: values.loghub,
      seriesDir: values.series,
      earlierDir: values.earlier,
      scratchDir,
    })) {
      console.log(formatFigure(figure));
    }
  } finally {
    rmSync(scratchRoot, { recursive: true, force: true });
  }
}
