import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Options } from "tsup";

const PACKAGE_DIR = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

function noticeOf(dir: string): string {
  const { name, license } = JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));
  const file = readdirSync(dir).find((entry) => /^licen[cs]e/i.test(entry));

  return `# ${name}\n\n${file ? readFileSync(join(dir, file), "utf8") : license}`;
}

/** Ships the licence of each library that was bundled. */
const notices: NonNullable<Options["esbuildPlugins"]>[number] = {
  name: "notices",

  setup(build) {
    build.onEnd(({ metafile }) => {
      const inputs = Object.keys(metafile?.inputs ?? {});
      const dirs = new Set(inputs.flatMap((path) => PACKAGE_DIR.exec(path)?.[0] ?? []));

      if (dirs.size > 0) {
        mkdirSync("dist", { recursive: true });
        // Under a name with "license" in it, pnpm would leave our own licence out of the package.
        writeFileSync("dist/bundled.NOTICE", [...dirs].sort().map(noticeOf).join("\n"));
      }
    });
  },
};

/**
 * Splitting keeps a dynamic `import()` lazy, so a feature costs no start-up time until used.
 * What every command needs is a `devDependency`, which bundles it: Node is slow on many small files.
 */
export const library: Options = {
  entry: ["src/index.ts"],
  format: "esm",
  target: "node20",
  splitting: true,
  removeNodeProtocol: false,
  dts: true,
  esbuildPlugins: [notices],
  // A build without declarations leaves the earlier ones in place.
  clean: ["!**/*.d.ts"],
};

/** For a package that bundles CommonJS, whose `require` of Node's own modules must still work. */
export const withRequire: Options = {
  banner: {
    js: `import { createRequire as __createRequire } from "node:module";
const require = __createRequire(import.meta.url);`,
  },
};
