import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";

export function readTextIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") {
      return undefined;
    }

    throw error;
  }
}

/** After a crash the file is wholly old or wholly new. A symlink is replaced, never followed. */
export function writeAtomically(path: string, text: string): void {
  const draftPath = join(dirname(path), `.${basename(path)}.${process.pid}.draft`);

  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draftPath, text, { flush: true });
  renameSync(draftPath, path);
}

/** Deletes a folder's files of one form of name that were last written before a time. */
export function deleteFilesBefore(dir: string, nameForm: RegExp, at: number): void {
  const names = existsSync(dir) ? readdirSync(dir) : [];

  for (const name of names.filter((candidate) => nameForm.test(candidate))) {
    const path = join(dir, name);
    const stats = lstatSync(path, { throwIfNoEntry: false });

    if (stats?.isFile() && stats.mtimeMs < at) {
      rmSync(path, { force: true });
    }
  }
}
