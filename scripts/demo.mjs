// `npm run demo`: install, build, then play the demo shop's incident.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build, root } from "./workspace.mjs";

build("@watch/cli");

await import(pathToFileURL(join(root, "examples", "demo-shop", "src", "main.js")).href);
