import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

export type Files = Record<string, string | Uint8Array>;

/** Writes files by relative path, making their folders. */
export function writeFiles(dir: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    const target = join(dir, path);

    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, content);
  }
}

/** A folder holding `files`, removed when the current test ends. */
export function scratchDir(files: Files = {}): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "watch-")));

  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }));
  writeFiles(dir, files);

  return dir;
}
