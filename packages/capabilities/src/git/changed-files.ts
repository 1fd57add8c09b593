import type { Mask } from "../secrets/mask.js";
import { DIFF_FLAGS, type Repository } from "./repository.js";

/** How far back to look for content that was once in a denied file. */
const SECRET_HISTORY_COMMITS = 1000;

/** A missing side, and the empty file in SHA-1 and SHA-256 repositories. */
const NO_CONTENT = /^(?:0+$|e69de29bb2d1d643|473a0f4c3be8a936)/;

const STATUS_NAMES: Record<string, string> = {
  A: "added",
  D: "deleted",
  R: "renamed",
  C: "copied",
};

/** Makes `log` and `diff-tree` print what `parseChanges` reads. */
export const LISTING_FLAGS = [...DIFF_FLAGS, "-z", "--raw", "--no-abbrev"];

/** Paths are from the top of the repository. */
export interface ChangedFile {
  status: string;
  oldPath: string;
  path: string;
  blobs: string[];
  /** Absent for a binary file, and without `--numstat`. */
  added?: number;
  removed?: number;
}

/** Takes one commit's `--raw` and `--numstat` records off the end of the reversed fields. */
export function takeChanges(reversedFields: string[]): ChangedFile[] {
  const files: ChangedFile[] = [];
  const take = (): string => reversedFields.pop() ?? "";
  const nextIs = (pattern: RegExp): boolean => pattern.test(reversedFields.at(-1) ?? "");

  while (nextIs(/^\n*:/)) {
    const [, , oldBlob = "", newBlob = "", letters = ""] = take().split(" ");
    const oldPath = take();

    files.push({
      status: STATUS_NAMES[letters.charAt(0)] ?? "modified",
      oldPath,
      path: /^[RC]/.test(letters) ? take() : oldPath,
      blobs: [oldBlob, newBlob].filter((blob) => !NO_CONTENT.test(blob)),
    });
  }

  for (const file of files.filter(() => nextIs(/^[\d-]+\t/))) {
    const [added, removed] = take().split("\t");

    if (file.path !== file.oldPath) {
      reversedFields.splice(-2);
    }

    if (added !== "-") {
      Object.assign(file, { added: Number(added), removed: Number(removed) });
    }
  }

  return files;
}

export function parseChanges(listing: string): ChangedFile[] {
  return takeChanges(listing.split("\0").reverse());
}

/** The content of denied files in recent history, to know it again under any other name. */
export async function findSecretBlobs(
  repository: Repository,
  tips: string[],
): Promise<Set<string>> {
  const listing = await repository.read([
    ...["log", ...LISTING_FLAGS, "--no-renames", "--format=", `-${SECRET_HISTORY_COMMITS}`],
    ...[...tips, "--"],
  ]);

  const secretFiles = parseChanges(listing).filter(({ path }) => repository.isSecret(path));

  return new Set(secretFiles.flatMap(({ blobs }) => blobs));
}

export interface ShownFile {
  path: string;
  status: string;
  old_path?: string;
  added?: number;
  removed?: number;
}

/** The application's files among the changes, less those that are or were secret. */
export function selectVisible(
  changes: readonly ChangedFile[],
  repository: Repository,
  secretBlobs: ReadonlySet<string> = new Set(),
): { visible: { change: ChangedFile; shown: ShownFile }[]; hidden: number } {
  const visible = [];
  let hidden = 0;

  for (const change of changes) {
    const { status, blobs, added, removed } = change;
    const path = repository.inApplication(change.path);
    const oldPath = repository.inApplication(change.oldPath);

    if (path === undefined && oldPath === undefined) {
      continue;
    }

    const isSecret =
      [change.path, change.oldPath].some(repository.isSecret) ||
      blobs.some((blob) => secretBlobs.has(blob));

    // A move across the application's edge would show a file that lies outside it.
    if (isSecret || path === undefined || oldPath === undefined) {
      hidden += 1;
      continue;
    }

    const shown = {
      path,
      status,
      ...(oldPath === path ? {} : { old_path: oldPath }),
      ...(added === undefined ? {} : { added, removed }),
    };

    visible.push({ change, shown });
  }

  return { visible, hidden };
}

export function maskNames(file: ShownFile, mask: Mask): ShownFile {
  const { path, old_path } = file;

  return {
    ...file,
    path: mask.apply(path),
    ...(old_path ? { old_path: mask.apply(old_path) } : {}),
  };
}
