import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Assignment } from "../engine.js";
import type { LoopbackEndpoint } from "../mcp/serve-loopback.js";
import { toUsd } from "../money.js";

export const MCP_SERVER = "watch";

/** What `claude` puts before the name of each of our tools. */
export const MCP_PREFIX = `mcp__${MCP_SERVER}__`;

/** Any other built-in, one added in a later version included, is taken to change things. */
export const READ_ONLY_TOOLS: ReadonlySet<string> = new Set([
  "Read",
  "Glob",
  "Grep",
  "WebFetch",
  "WebSearch",
]);

export interface Launch {
  model: string;
  assignment: Assignment;
  budgetNanoUsd: number;
  endpoint: LoopbackEndpoint;
  /** A private folder. Any user can read a command line, so text and tokens go in files. */
  dir: string;
}

/** Writes the files that the arguments name. The prompt goes on standard input. */
export async function prepareArguments(launch: Launch): Promise<string[]> {
  const { model, assignment, budgetNanoUsd, endpoint, dir } = launch;
  const { system, maxTurns, resume } = assignment;

  const systemPath = join(dir, "system.md");
  const serversPath = join(dir, "mcp.json");
  const server = { type: "http", url: endpoint.url, headers: endpoint.headers };

  await writeFile(systemPath, system);
  await writeFile(serversPath, JSON.stringify({ mcpServers: { [MCP_SERVER]: server } }));

  return [
    ...["-p", "--output-format", "stream-json", "--verbose"],
    ...["--model", model],
    ...["--max-turns", `${maxTurns}`],
    ...[
      "--max-budget-usd",
      toUsd(budgetNanoUsd)
        .toFixed(9)
        .replace(/\.?0+$/, ""),
    ],
    ...["--system-prompt-file", systemPath],
    ...["--mcp-config", serversPath, "--strict-mcp-config"],
    // Hooks in a project's settings would run unasked.
    ...["--setting-sources", "", "--disable-slash-commands"],
    ...toolArguments(assignment),
    // A fork leaves the stored conversation, and the cost that it has run up, as they were.
    ...(resume?.engine === "claude-code" ? ["--resume", resume.sessionId, "--fork-session"] : []),
  ];
}

/** `--tools` says which exist, by name. `--allowedTools` approves them, by rule. */
function toolArguments({ tools: own, claude }: Assignment): string[] {
  const { tools, readOnly, permissionMode } = claude;
  const rules = tools.filter((rule) => !readOnly || READ_ONLY_TOOLS.has(nameOf(rule)));

  return [
    ...["--tools", [...new Set(rules.map(nameOf))].join(",")],
    ...["--allowedTools", ...own.map(({ name }) => MCP_PREFIX + name), ...rules],
    ...["--permission-mode", (!readOnly && permissionMode) || "default"],
  ];
}

/** `Bash` for `Bash(git log:*)`. */
function nameOf(rule: string): string {
  return rule.replace(/\(.*\)$/s, "");
}
