// Fails when source imports against the directions in docs/architecture.md: between packages,
// between the runtime's layers, or in a circle between the folders of any package.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import ts from "typescript";
import { root } from "./workspace.mjs";

const LEAVES = ["sandbox", "logs", "signals", "reporters", "allocator", "store", "engine"];

/** @type {Record<string, string[]>} */
const MAY_IMPORT = {
  ...Object.fromEntries(LEAVES.map((leaf) => [leaf, []])),
  store: ["postgres"],
  capabilities: ["logs", "postgres"],
  checks: ["signals", "logs"],
  runtime: [...LEAVES, "capabilities", "checks"],
  dashboard: ["runtime", "reporters"],
  fleet: ["runtime", "postgres"],
  cli: ["reporters", "runtime", "dashboard", "fleet"],
};

/** Each imports only from those before it. */
const RUNTIME_LAYERS = [
  ...["util", "contracts", "project", "state", "messages", "records", "agenda", "budget"],
  ...["run", "queries", "commands", "chat", "daemon", "create-watch", "index"],
];

const packagesDir = join(root, "packages");

/**
 * @typedef {object} Import
 * @property {string} specifier
 * @property {string} from The importing file, from `src` on and without its extension.
 * @property {string} [to] The same for the imported file, if the specifier is relative.
 */

/**
 * @param {string} name
 * @returns {Import[]}
 */
function importsOf(name) {
  const sourceDir = join(packagesDir, name, "src");
  const paths = readdirSync(sourceDir, { recursive: true, encoding: "utf8" });
  const bare = (/** @type {string} */ path) => path.replace(/\.[jt]sx?$/, "");

  return paths
    .filter((path) => /\.tsx?$/.test(path))
    .flatMap((path) =>
      ts
        .preProcessFile(readFileSync(join(sourceDir, path), "utf8"))
        .importedFiles.map(({ fileName }) => ({
          specifier: fileName,
          from: bare(path),
          to: fileName.startsWith(".") ? bare(join(dirname(path), fileName)) : undefined,
        })),
    );
}

/** @param {string} path */
function layerOf(path) {
  return RUNTIME_LAYERS.indexOf(path.split("/")[0] ?? "");
}

/**
 * @param {string} name The importing package.
 * @param {Import} one
 */
function isAllowed(name, { specifier, from, to }) {
  if (to === undefined) {
    const allowed = MAY_IMPORT[name]?.map((sibling) => `@watch/${sibling}`);

    return !specifier.startsWith("@watch/") || allowed?.includes(specifier);
  }

  if (to.startsWith("../")) {
    return !to.startsWith("../../");
  }

  return name !== "runtime" || (layerOf(to) >= 0 && layerOf(to) <= layerOf(from));
}

/**
 * An import as an edge between two entries of the folder where its paths part. A folder ends in `/`.
 *
 * @param {Import} one
 * @returns {[string, string]}
 */
function edgeOf({ from, to = from }) {
  const [left = [], right = []] = [from, to].map((path) => path.split(/(?<=\/)/));
  const depth = left.findIndex((part, index) => part !== right[index]) + 1;

  return [left.slice(0, depth).join(""), right.slice(0, depth).join("")];
}

/**
 * The imports that lie on a circle through a folder, at any depth.
 *
 * @param {Import[]} imports
 */
function circularImports(imports) {
  const edges = imports.map(edgeOf);

  return imports.filter((one) => {
    const [start, next] = edgeOf(one);

    if (!start.endsWith("/")) {
      return false;
    }

    const reached = new Set([next]);

    for (const entry of reached) {
      for (const [, to] of edges.filter(([from]) => from === entry)) {
        reached.add(to);
      }
    }

    return reached.has(start);
  });
}

/** @param {string} name */
function isPublished(name) {
  return !JSON.parse(readFileSync(join(packagesDir, name, "package.json"), "utf8")).private;
}

/** @param {string} name */
function violationsOf(name) {
  const imports = importsOf(name);
  const forbidden = isPublished(name) ? imports.filter((one) => !isAllowed(name, one)) : [];

  return [
    ...forbidden.map(({ from, specifier }) => `${name}: ${from} must not import ${specifier}`),
    ...circularImports(imports).map(
      (one) =>
        `${name}: ${one.from} imports ${one.specifier}, but ${edgeOf(one)[1]} leads back to ${edgeOf(one)[0]}`,
    ),
  ];
}

const violations = readdirSync(packagesDir).flatMap(violationsOf);

if (violations.length > 0) {
  console.error(violations.join("\n"));
  process.exit(1);
}
