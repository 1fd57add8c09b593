import { defineConfig } from "tsup";
import { library, withRequire } from "../../tsup.base.js";

export default defineConfig({
  ...library,
  ...withRequire,

  esbuildOptions(options) {
    options.alias = { "js-yaml": "./no-js-yaml.cjs" };
  },
});
