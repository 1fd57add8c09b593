import { defineConfig } from "tsup";
import { library } from "../../tsup.base.js";

export default defineConfig({
  ...library,
  entry: ["src/main.ts"],
  skipNodeModulesBundle: true,
  noExternal: [/^@watch\/testing/],
  dts: false,
});
