// Makes a fresh clone usable with only Node and npm. All output goes to stderr,
// so that stdout stays free for the program that runs afterwards.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

const toolsDir = join(root, ".tools", "pnpm");

/** Turbo looks for pnpm on PATH, so the pinned copy goes first. */
export const toolEnv = {
  ...process.env,
  PATH: [join(toolsDir, "node_modules", ".bin"), process.env.PATH].join(delimiter),
  TURBO_TELEMETRY_DISABLED: "1",
  npm_config_update_notifier: "false",
};

/**
 * Runs a tool in the repository root, and exits with its status if it fails.
 * @param {string} command
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function runTool(command, args, options) {
  const { status, error } = spawnSync(command, args, {
    cwd: root,
    env: toolEnv,
    stdio: ["ignore", 2, 2],
    ...options,
  });

  if (error) {
    console.error(`Could not start ${command}: ${error.message}`);
  }
  if (status !== 0) {
    process.exit(status ?? 1);
  }
}

/** @param {string} path */
function readIfPresent(path) {
  return existsSync(path) ? readFileSync(path, "utf8") : undefined;
}

function installPnpm() {
  const { packageManager } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const manifest = readIfPresent(join(toolsDir, "node_modules", "pnpm", "package.json"));

  if (manifest && `pnpm@${JSON.parse(manifest).version}` === packageManager) {
    return;
  }
  runTool("npm", ["install", "--prefix", toolsDir, "--no-audit", "--no-fund", packageManager]);
}

/** Installs the pinned pnpm and the locked dependencies, unless they are already there. */
export function install() {
  installPnpm();

  const installedLock = readIfPresent(join(root, "node_modules", ".pnpm", "lock.yaml"));

  if (installedLock !== readIfPresent(join(root, "pnpm-lock.yaml"))) {
    runTool("pnpm", ["install", "--frozen-lockfile", "--config.confirm-modules-purge=false"]);
  }
}

/**
 * Builds the JavaScript of the whole workspace, or of one package and its dependencies.
 * Declarations would take several times as long, and only `npm run build` makes them.
 * @param {string} [packageName]
 */
export function build(packageName) {
  const filter = packageName ? [`--filter=${packageName}...`] : [];
  const turbo = ["exec", "turbo", "run", "build", "--output-logs=errors-only", ...filter];

  install();
  runTool("pnpm", [...turbo, "--", "--no-dts"]);
}
