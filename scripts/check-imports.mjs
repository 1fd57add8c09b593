// Fails when a package's source imports against the direction in docs/architecture.md.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import ts from "typescript";
import { root } from "./workspace.mjs";

const LEAVES = ["sandbox", "capabilities", "reporters", "allocator", "store", "engine"];

/** @type {Record<string, string[]>} */
const MAY_IMPORT = {
  ...Object.fromEntries(LEAVES.map((leaf) => [leaf, []])),
  checks: ["signals"],
  runtime: [...LEAVES, "checks"],
  dashboard: ["runtime"],
  fleet: ["runtime"],
  cli: ["runtime", "dashboard", "fleet"],
};

const packagesDir = join(root, "packages");

/**
 * @param {string} name The importing package.
 * @param {string} file
 * @param {string} specifier
 */
function isAllowed(name, file, specifier) {
  if (specifier.startsWith(".")) {
    return resolve(dirname(file), specifier).startsWith(join(packagesDir, name) + sep);
  }

  const allowed = MAY_IMPORT[name]?.map((sibling) => `@watch/${sibling}`);

  return !specifier.startsWith("@watch/") || allowed?.includes(specifier);
}

/** @param {string} name */
function violationsOf(name) {
  const sourceDir = join(packagesDir, name, "src");
  const paths = readdirSync(sourceDir, { recursive: true, encoding: "utf8" });

  return paths
    .filter((path) => path.endsWith(".ts") || path.endsWith(".tsx"))
    .flatMap((path) => {
      const file = join(sourceDir, path);

      return ts
        .preProcessFile(readFileSync(file, "utf8"))
        .importedFiles.filter(({ fileName }) => !isAllowed(name, file, fileName))
        .map(({ fileName }) => `${relative(root, file)} must not import ${fileName}`);
    });
}

/** @param {string} name */
function isPublished(name) {
  return !JSON.parse(readFileSync(join(packagesDir, name, "package.json"), "utf8")).private;
}

const violations = readdirSync(packagesDir).filter(isPublished).flatMap(violationsOf);

if (violations.length > 0) {
  console.error(violations.join("\n"));
  process.exit(1);
}
