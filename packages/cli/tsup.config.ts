import { defineConfig } from "tsup";
import { library, withRequire } from "../../tsup.base.js";

export default defineConfig({ ...library, ...withRequire, entry: ["src/bin.ts"], dts: false });
