import { copyFile } from "node:fs/promises";
import { defineConfig } from "tsup";
import { library } from "../../tsup.base.js";

// Commander is bundled, since loading its seven CommonJS files is a good part of `--help`.
export default defineConfig({
  ...library,
  entry: ["src/bin.ts"],
  dts: false,
  banner: {
    js: `import { createRequire as __createRequire } from "node:module";
const require = __createRequire(import.meta.url);`,
  },
  // Under a name with "license" in it, pnpm would leave our own licence out of the package.
  onSuccess: () => copyFile("node_modules/commander/LICENSE", "dist/commander.NOTICE"),
});
