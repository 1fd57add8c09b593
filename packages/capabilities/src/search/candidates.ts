import { basename, dirname } from "node:path";
import { DEPENDENCY_FOLDERS } from "../glob-pattern.js";
import { pathBelow } from "../paths.js";
import { type ScopedEntry, spellingsOf } from "../read-scope.js";
import { BLOCK_CLUE, opensBlock } from "../secrets/block-values.js";
import { KEY_MARKER_CLUE } from "../secrets/private-keys.js";
import type { Workspace } from "../workspace.js";
import type { RipgrepRun } from "./ripgrep.js";

/** More lines than any private key has. */
const CONTEXT_LINES = 250;

/** A line of a private key or of a YAML block is known as a secret only by the line that opens it. */
export const CONTEXT_CLUES = [KEY_MARKER_CLUE, BLOCK_CLUE];

export function needsContext({ text }: Candidate): boolean {
  return text.includes(KEY_MARKER_CLUE) || opensBlock(text);
}

/** A value may stand this far below its name, as formatters wrap an assignment. */
const NAME_LINES = 3;

/** A folder's backups would take minutes to unpack. Of archives, only single gzipped files are read. */
const ARCHIVES = "*.{tar.gz,sql.gz,dump.gz,tgz,zip,bz2,tbz2,xz,txz,lz4,lzma,br,zst,zstd,Z}";

const OUTPUT_FLAGS = [
  "--search-zip",
  "--null",
  "--with-filename",
  "--no-heading",
  "--field-context-separator=:",
];

/** An unmasked line that matches, or that may match once it is masked. */
export interface Candidate {
  /** From the searched folder. */
  name: string;
  line: number;
  text: string;
}

function escapeGlob(path: string): string {
  return path.replace(/[\\*?[\]{} ]/g, "\\$&");
}

export function folderOf({ realPath, stats }: ScopedEntry): string {
  return stats.isDirectory() ? realPath : dirname(realPath);
}

/** Ignore files are not obeyed: logs are usually git-ignored. Symlinks are not followed. */
function walkFlags(cwd: string, { hiddenPaths = [] }: Workspace): string[] {
  const hidden = spellingsOf(hiddenPaths).flatMap((path) => pathBelow(cwd, path) || []);
  const skipped = [
    ".git",
    ...DEPENDENCY_FOLDERS.map((name) => `${name}/`),
    ...hidden.map((path) => `/${escapeGlob(path)}`),
  ];

  return ["--hidden", "--no-ignore", ...skipped.map((glob) => `--glob=!${glob}`)];
}

/** Lists the archives that a search of this folder passes over. */
export function archiveListing(cwd: string, workspace: Workspace): Omit<RipgrepRun, "signal"> {
  return { cwd, input: "", args: ["--files", `--glob=${ARCHIVES}`, ...walkFlags(cwd, workspace)] };
}

export function candidateSearch(
  patterns: readonly string[],
  target: ScopedEntry,
  workspace: Workspace,
): Omit<RipgrepRun, "signal"> {
  const cwd = folderOf(target);

  return {
    cwd,
    input: patterns.join("\n"),
    args: [
      ...[...OUTPUT_FLAGS, `--max-columns=${workspace.limits.fileBytes}`],
      ...[`--glob=!${ARCHIVES}`, ...walkFlags(cwd, workspace)],
      ...[`--before-context=${NAME_LINES}`, "--no-context-separator"],
      "--file=-",
      ...(target.stats.isDirectory() ? ["."] : ["--text", `./${basename(target.realPath)}`]),
    ],
  };
}

/** The lines around each of `CONTEXT_CLUES` in one file, which the mask needs to see together. */
export function contextSearch(
  cwd: string,
  name: string,
  { limits }: Workspace,
): Omit<RipgrepRun, "signal"> {
  return {
    cwd,
    input: "",
    args: [
      ...[...OUTPUT_FLAGS, "--text", `--max-columns=${limits.fileBytes}`, "--no-context-separator"],
      ...[`--context=${CONTEXT_LINES}`, `--regexp=${CONTEXT_CLUES.join("|")}`, `./${name}`],
    ],
  };
}

/** Passes over ripgrep's notices. A name that holds a line break is lost with them. */
export function parseCandidates(output: string): Candidate[] {
  const candidates: Candidate[] = [];

  for (const row of output.split("\n")) {
    const nameEnd = row.indexOf("\0");
    const numberEnd = row.indexOf(":", nameEnd);
    const text = row.slice(numberEnd + 1, row.endsWith("\r") ? -1 : undefined);

    if (row.startsWith("./") && nameEnd !== -1 && !text.startsWith("[Omitted long ")) {
      candidates.push({
        name: row.slice(2, nameEnd),
        line: Number(row.slice(nameEnd + 1, numberEnd)),
        text,
      });
    }
  }

  return candidates;
}
