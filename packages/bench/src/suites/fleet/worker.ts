// One worker process of the fleet suite. It works until its parent disconnects.
import { openQueue } from "@watch/fleet";
import { createWatch } from "@watch/runtime";

const [dir, host] = process.argv.slice(2);
const watch = await createWatch({ dir, env: {}, settings: { host } });

watch.on(({ type }) => {
  if (type === "run_finished" && process.connected) {
    process.send?.("ran", undefined, undefined, () => undefined);
  }
});

process.once("disconnect", () => watch.close());

await watch.start({ queue: openQueue, role: "worker" });
