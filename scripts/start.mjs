// `npm start`: install, build, then become `watchd`, so that signals and exit codes are its own.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build, root } from "./workspace.mjs";

build("@watch/cli");

if (process.argv.length === 2) {
  process.argv.push("run");
}

// npm moves to the repository root; paths are meant from where the command was typed.
process.chdir(process.env.INIT_CWD ?? process.cwd());

await import(pathToFileURL(join(root, "packages", "cli", "dist", "bin.js")).href);
