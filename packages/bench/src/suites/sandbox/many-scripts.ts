// Runs in a process of its own, so that its RSS is the sandbox's alone. Prints RSS after each script.
import { createSandbox } from "@watch/sandbox";

const SCRIPT = `
  local rows = {}
  for i = 1, 200 do rows[i] = "row " .. i end
  print(#rows)
  return echo(rows)[1]`;

const sandbox = createSandbox();
const globals = { echo: async (value: unknown) => value };
const samplesMb: number[] = [];

for (let count = Number(process.argv[2]); count > 0; count -= 1) {
  const result = await sandbox.run(SCRIPT, { globals });

  if (!result.ok) {
    throw new Error(result.error.message);
  }

  samplesMb.push(Math.round(process.memoryUsage.rss() / 1024 ** 2));
}

console.log(JSON.stringify(samplesMb));
