import type { Options } from "tsup";

/** Splitting keeps a dynamic `import()` lazy, so a feature costs no start-up time until used. */
export const library: Options = {
  entry: ["src/index.ts"],
  format: "esm",
  target: "node20",
  splitting: true,
  removeNodeProtocol: false,
  dts: true,
  // A build without declarations leaves the earlier ones in place.
  clean: ["!**/*.d.ts"],
};
