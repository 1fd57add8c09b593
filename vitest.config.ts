import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{packages,examples}/*/test/**/*.test.ts"],
    // Tests mostly wait, so no core is kept free.
    maxWorkers: availableParallelism(),
    // They start real processes and servers; the limit only catches a hang.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    coverage: { include: ["packages/*/src/**"] },
  },
});
