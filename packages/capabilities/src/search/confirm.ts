import { join } from "node:path";
import { CapabilityError } from "../capability-error.js";
import { maskedFor } from "../logs/log-mask.js";
import { compareText, pathBelow } from "../paths.js";
import type { Workspace } from "../workspace.js";
import { type Candidate, contextSearch, needsContext, parseCandidates } from "./candidates.js";
import { ripgrep } from "./ripgrep.js";

const MAX_TEXT_LENGTH = 400;
const LEAD_LENGTH = 100;

export interface Search {
  pattern: string;
  cwd: string;
  workspace: Workspace;
  signal: AbortSignal;
}

async function withContext(name: string, lines: Candidate[], search: Search): Promise<Candidate[]> {
  const { cwd, workspace, signal } = search;
  const byNumber = new Map(lines.map((candidate) => [candidate.line, candidate]));

  await ripgrep({ ...contextSearch(cwd, name, workspace), signal }, (output) => {
    for (const candidate of parseCandidates(output)) {
      byNumber.set(candidate.line, candidate);
    }

    return true;
  });

  return [...byNumber.values()].sort((left, right) => left.line - right.line);
}

function groupByFile(candidates: readonly Candidate[]): [name: string, lines: Candidate[]][] {
  const files = new Map<string, Candidate[]>();

  for (const candidate of candidates) {
    const lines = files.get(candidate.name) ?? [];

    lines.push(candidate);
    files.set(candidate.name, lines);
  }

  return [...files].sort(([left], [right]) => compareText(left, right));
}

/** Masks the candidates of the wanted files, in order of name and line. */
export async function maskCandidates(
  candidates: readonly Candidate[],
  isWanted: (name: string) => boolean,
  search: Search,
): Promise<Candidate[]> {
  const files: Candidate[][] = [];

  for (const [name, found] of groupByFile(candidates).filter(([name]) => isWanted(name))) {
    const lines = found.some(needsContext) ? await withContext(name, found, search) : found;
    const path = join(search.cwd, name);
    const { mask } = await maskedFor(
      pathBelow(search.workspace.scope.root, path) ?? path,
      search.workspace,
    );
    const masked = mask.apply(lines.map(({ text }) => text).join("\n")).split("\n");

    files.push(lines.map(({ line }, index) => ({ name, line, text: masked[index] ?? "" })));
  }

  return files.flat();
}

/** A long line is cut down to the part around its match. */
function excerpt(text: string, byteColumn: number): string {
  if (text.length <= MAX_TEXT_LENGTH) {
    return text;
  }

  const column = Buffer.from(text).toString("utf8", 0, byteColumn - 1).length;
  const start = Math.max(0, column - LEAD_LENGTH);
  const end = start + MAX_TEXT_LENGTH;

  return `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
}

/** Matches the pattern against masked lines, with the same engine that found the candidates. */
export async function confirmMatches(
  masked: readonly Candidate[],
  maxMatches: number,
  { pattern, cwd, signal }: Search,
): Promise<Candidate[]> {
  const matches: Candidate[] = [];
  const input = masked.map(({ text }) => `${text}\n`).join("");
  const args = [
    "--text",
    "--encoding=none",
    "--column",
    "--max-columns=1",
    `--max-count=${maxMatches}`,
    `--regexp=${pattern}`,
    "-",
  ];

  const end = await ripgrep({ args, cwd, input, signal }, (output) => {
    for (const [, position, column] of output.matchAll(/^(\d+):(\d*)/gm)) {
      const match = masked[Number(position) - 1];

      if (match) {
        matches.push({ ...match, text: excerpt(match.text, Number(column) || 1) });
      }
    }

    return true;
  });

  if (end !== "stopped" && end.code !== 0 && end.code !== 1) {
    const problem = /^error: (.*)/m.exec(end.stderr)?.[1] ?? end.stderr.split("\n")[0];

    throw new CapabilityError(
      "bad_argument",
      `the pattern is not a valid regex: ${problem}. Put a backslash before a literal ( ) [ { . * + or ?, as in [[total\\(]].`,
    );
  }

  return matches;
}
