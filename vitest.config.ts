import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { globSync } from "tinyglobby";
import { defineConfig } from "vitest/config";

const tests = globSync("{packages,examples}/*/test/**/*.test.ts", {
  ignore: process.env.WATCH_TEST_SLOW ? [] : ["**/*.slow.test.ts"],
});

// Loading modules is much of a test file's time, so files share them, unless one replaces some.
const mocking = tests.filter((path) => /vi\.(doM|m)ock\(/.test(readFileSync(path, "utf8")));
const sharing = tests.filter((path) => !mocking.includes(path));

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: "shared", include: sharing, isolate: false } },
      { extends: true, test: { name: "isolated", include: mocking } },
    ],
    unstubEnvs: true,
    // Tests mostly wait, so no core is kept free.
    maxWorkers: availableParallelism(),
    // They start real processes and servers; the limit only catches a hang.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    coverage: { include: ["packages/*/src/**"] },
  },
});
