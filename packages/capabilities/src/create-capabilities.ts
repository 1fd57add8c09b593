import type { Capability } from "./capability.js";
import { createExec } from "./commands/exec.js";
import { createEditFile } from "./files/edit-file.js";
import { createFileSize } from "./files/file-size.js";
import { createGlob } from "./files/glob.js";
import { createListDir } from "./files/list-dir.js";
import { createReadFile } from "./files/read-file.js";
import { createTailFile } from "./files/tail-file.js";
import { createWriteFile } from "./files/write-file.js";
import { createGitChanges } from "./git/git-changes.js";
import { createGitDiff } from "./git/git-diff.js";
import { createPullRequestCapabilities } from "./github/pull-requests.js";
import { createIntrospect } from "./introspect/introspect.js";
import { createLogCapabilities } from "./logs/index.js";
import { createSystemMetrics } from "./metrics/system-metrics.js";
import type { CapabilityOptions, Limits, Surroundings } from "./options.js";
import { createReadScope } from "./read-scope.js";
import { createRedis } from "./redis/redis.js";
import { createSearchContent } from "./search/search-content.js";
import { createMask } from "./secrets/mask.js";
import { createSql } from "./sql/sql.js";
import { createFetch } from "./web/fetch.js";
import { createHttpCheck } from "./web/http-check.js";

const MEBIBYTE = 1024 * 1024;

const DEFAULT_LIMITS: Limits = {
  globMatches: 5000,
  searchFiles: 2000,
  searchMatches: 500,
  fileBytes: MEBIBYTE,
  fetchBytes: MEBIBYTE,
  webTimeoutMs: 30_000,
  introspectTimeoutMs: 30_000,
  sqlTimeoutMs: 10_000,
  sqlRows: 1000,
  sqlBytes: MEBIBYTE,
};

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

/** Every capability that the options allow. The caller leaves out those it does not grant. */
export function createCapabilities(options: CapabilityOptions): Capability[] {
  const surroundings: Surroundings = {
    ...options,
    mask: options.mask ?? createMask(),
    limits: { ...DEFAULT_LIMITS, ...options.limits },
    env: options.env ?? { PATH: process.env.PATH ?? "" },
    now: options.now ?? Date.now,
  };

  const { readRoot, storageDir } = surroundings;
  const workspace = readRoot
    ? { ...surroundings, readRoot, scope: createReadScope({ ...surroundings, readRoot }) }
    : undefined;

  return [
    ...(workspace ? ON_THE_APPLICATION.map((create) => create(workspace)) : []),
    ...(storageDir ? [createWriteFile(surroundings, storageDir)] : []),
    createSystemMetrics(surroundings),
    ...createLogCapabilities(surroundings),
    ...(workspace ? createIntrospect(workspace) : []),
    ...createSql(surroundings),
    ...createRedis(surroundings),
    createFetch(surroundings),
    createHttpCheck(surroundings),
    ...createPullRequestCapabilities(surroundings),
  ];
}
