import type { Capability } from "../capability.js";
import type { Surroundings } from "../options.js";
import { createReadScope } from "../read-scope.js";
import { createEditFile } from "./edit-file.js";
import { createExec } from "./exec.js";
import { createFileSize } from "./file-size.js";
import { createGitChanges } from "./git/git-changes.js";
import { createGitDiff } from "./git/git-diff.js";
import { createGlob } from "./glob.js";
import { createListDir } from "./list-dir.js";
import { createSystemMetrics } from "./metrics/system-metrics.js";
import { createReadFile } from "./read-file.js";
import { createSearchContent } from "./search/search-content.js";
import { createTailFile } from "./tail-file.js";
import { createWriteFile } from "./write-file.js";

const ON_THE_APPLICATION = [
  createReadFile,
  createTailFile,
  createFileSize,
  createListDir,
  createGlob,
  createSearchContent,
  createGitChanges,
  createGitDiff,
  createEditFile,
  createExec,
];

export function createLocalCapabilities(surroundings: Surroundings): Capability[] {
  const { readRoot, storageDir } = surroundings;
  const capabilities: Capability[] = [];

  if (readRoot) {
    const workspace = { ...surroundings, scope: createReadScope({ ...surroundings, readRoot }) };

    capabilities.push(...ON_THE_APPLICATION.map((create) => create(workspace)));
  }

  if (storageDir) {
    capabilities.push(createWriteFile(surroundings, storageDir));
  }

  return [...capabilities, createSystemMetrics(surroundings)];
}
