import { readFile } from "node:fs/promises";
import { defineConfig } from "tsup";
import loadWabt from "wabt";
import { library } from "../../tsup.base.js";

async function assemble(path: string): Promise<Uint8Array> {
  const wabt = await loadWabt();
  const module = wabt.parseWat(path, await readFile(path, "utf8"));

  return module.toBinary({}).buffer;
}

export default defineConfig({
  ...library,
  entry: ["src/index.ts", "src/worker.ts"],
  dts: { entry: "src/index.ts" },
  loader: { ".lua": "text" },
  esbuildPlugins: [
    {
      name: "wat",
      setup(build) {
        build.onLoad({ filter: /\.wat$/ }, async ({ path }) => ({
          contents: await assemble(path),
          loader: "binary",
        }));
      },
    },
  ],
});
