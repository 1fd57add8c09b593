// `npm test`: install, build, then run vitest where no key or login of the developer can reach it.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build, root, runTool } from "./workspace.mjs";

const PASSED_VARIABLES = /^(PATH|CI|TERM|LANG|NO_COLOR|WATCH_TEST_\w+)$/;

build();

const home = mkdtempSync(join(tmpdir(), "watch-test-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true }));

const passed = Object.entries(process.env).filter(([name]) => PASSED_VARIABLES.test(name));
const vitest = join(root, "node_modules", "vitest", "vitest.mjs");

runTool(process.execPath, [vitest, "run", ...process.argv.slice(2)], {
  env: { ...Object.fromEntries(passed), HOME: home },
  stdio: "inherit",
});
