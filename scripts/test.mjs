// `npm test`: install, build, then run vitest where no key or login of the developer can reach it.
import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build, root, runTool } from "./workspace.mjs";

const PASSED_VARIABLES = /^(PATH|CI|TERM|LANG|NO_COLOR|WATCH_TEST_\w+)$/;
const RAM_DISK = "/dev/shm";
const MIN_FREE_BYTES = 2 ** 31;

/** @param {string} parent */
function scratchIn(parent) {
  const dir = mkdtempSync(join(parent, "watch-test-"));

  process.on("exit", () => rmSync(dir, { recursive: true, force: true }));

  return dir;
}

/** Tests commit thousands of transactions, and on a disk each waits for its own `fsync`. */
function scratchInMemory() {
  const { bavail, bsize } = statfsSync(RAM_DISK);
  const dir = scratchIn(RAM_DISK);
  const program = join(dir, "runs");

  writeFileSync(program, "#!/bin/sh\n", { mode: 0o755 });

  // Containers often keep it small, or forbid programs there.
  return bavail * bsize >= MIN_FREE_BYTES && spawnSync(program).status === 0 ? dir : undefined;
}

build();

const scratch = (process.platform === "linux" && scratchInMemory()) || scratchIn(tmpdir());
const home = join(scratch, "home");

mkdirSync(home);
// Some tests start servers and commands as another user.
chmodSync(scratch, 0o1777);

const passed = Object.entries(process.env).filter(([name]) => PASSED_VARIABLES.test(name));
const vitest = join(root, "node_modules", "vitest", "vitest.mjs");

runTool(process.execPath, [vitest, "run", ...process.argv.slice(2)], {
  env: { ...Object.fromEntries(passed), HOME: home, TMPDIR: scratch },
  stdio: "inherit",
});
