// Runs the pinned pnpm with the given arguments: `node scripts/pnpm.mjs add …`.
import { install, runTool } from "./workspace.mjs";

install();
runTool("pnpm", process.argv.slice(2), { stdio: "inherit" });
