import { defineConfig } from "tsup";
import { library } from "../../tsup.base.js";

export default defineConfig({
  ...library,
  // Every file is an entry, so that a suite can start a sibling file in a fresh process.
  entry: ["src/**/*.ts"],
  skipNodeModulesBundle: true,
  noExternal: [/^@watch\/testing/],
  dts: false,
});
