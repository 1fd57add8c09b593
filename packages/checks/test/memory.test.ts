import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, it } from "vitest";
import { defineCheck, runChecks } from "../src/index.js";

it("keeps nothing of a look that is over, however long its caller's signal lives", async () => {
  const { signal } = new AbortController();
  let seen: WeakRef<object> | undefined;

  const check = defineCheck({
    id: "large",
    declaration: { title: "Large", needs: "Nothing.", raises: {} },
    async look() {
      const look = { summary: "Fine." };

      seen = new WeakRef(look);

      return look;
    },
  });

  await runChecks([check], { capabilities: {}, signal });
  await nextTurn();
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();

  expect(seen?.deref()).toBeUndefined();
  expect(seen).toBeDefined();
  expect(signal.aborted).toBe(false);
});
