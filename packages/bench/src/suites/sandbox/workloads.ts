/** One job, written for each kind of VM. It reads the global `input`. */
export interface Workload {
  name: string;
  input: unknown;
  /** Valid in Lua 5.1 and 5.4. */
  lua: string;
  javascript: string;
  expected: number;
  /** How many times faster than stock wasmoon the sandbox should be. */
  targetSpeedup?: number;
}

const LOG_LINES = 200_000;
const LINES_PER_ERROR = 50;
const ROWS = 5000;
const HOST_CALLS = 1000;

function logLine(index: number): string {
  const level = index % LINES_PER_ERROR === 0 ? "ERROR" : "INFO";

  return `[2026-01-01 12:00:00] app.${level}: request ${index} took ${index % 900} ms\n`;
}

export function workloads(): Workload[] {
  return [
    {
      name: "filter a 200,000-line log",
      input: Array.from({ length: LOG_LINES }, (_, index) => logLine(index)).join(""),
      lua: `
        local errors = {}
        for line in input:gmatch("[^\\n]+") do
          if line:find("ERROR", 1, true) then errors[#errors + 1] = line:match("request (%d+)") end
        end
        return #errors`,
      javascript: `
        const errors = [];
        for (const line of input.split("\\n")) {
          if (line.includes("ERROR")) errors.push(/request (\\d+)/.exec(line)[1]);
        }
        errors.length`,
      expected: LOG_LINES / LINES_PER_ERROR,
      targetSpeedup: 1.5,
    },
    {
      name: "pass in 5,000 rows",
      input: Array.from({ length: ROWS }, (_, index) => ({
        path: `src/module-${index % 100}/file-${index}.ts`,
        line: index + 1,
        text: `throw new Error("request ${index} failed");`,
      })),
      lua: `
        local sum = 0
        for _, row in ipairs(input) do sum = sum + row.line end
        return sum`,
      javascript: "input.reduce((sum, row) => sum + row.line, 0)",
      expected: (ROWS * (ROWS + 1)) / 2,
      targetSpeedup: 5,
    },
    {
      name: "pass in a 1 MB string",
      input: "x".repeat(1_000_000),
      lua: "return #input",
      javascript: "input.length",
      expected: 1_000_000,
    },
    {
      name: "1,000 host calls (the peers' are synchronous)",
      input: HOST_CALLS,
      lua: "local sum = 0 for _ = 1, input do sum = sum + echo(1) end return sum",
      javascript: "let sum = 0; for (let i = 0; i < input; i++) sum += echo(1); sum",
      expected: HOST_CALLS,
    },
    { name: "an empty script", input: 1, lua: "return input", javascript: "input", expected: 1 },
  ];
}
