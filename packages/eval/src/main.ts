import { evaluate, type Result } from "./evaluate.js";
import { type Options, readOptions, USAGE } from "./options.js";
import { totalOf } from "./score.js";
import { formatRow, HEADER } from "./table.js";

const TOTALS = { checks: "Checks alone", model: "Checks plus model" };

function printTotals(results: Result[]): void {
  for (const [by, label] of Object.entries(TOTALS)) {
    const scores = results.filter((result) => result.by === by).map(({ score }) => score);

    if (scores.length > 0) {
      console.log(formatRow(`${label} (${scores.length})`, totalOf(scores)));
    }
  }
}

async function run(options: Options): Promise<void> {
  const interrupt = new AbortController();
  const results: Result[] = [];

  process.once("SIGINT", () => interrupt.abort(new Error("Interrupted.")));
  console.log(HEADER);

  try {
    for await (const result of evaluate(options, interrupt.signal)) {
      results.push(result);
      console.log(formatRow(`${result.scenario}, ${result.by}`, result.score));
    }
  } finally {
    console.log();
    printTotals(results);
    console.log(`\nTranscripts and scores are in ${options.outDir}`);
  }
}

let options: Options | undefined;

try {
  options = readOptions(process.argv.slice(2), process.env);

  if (options.wantsHelp) {
    console.log(USAGE);
  } else {
    await run(options);
  }
} catch (error) {
  const { message } = error as Error;

  console.error(options ? message : `${message}\n\n${USAGE}`);
  process.exitCode = options ? 1 : 2;
}
