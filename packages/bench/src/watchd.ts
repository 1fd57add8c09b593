import { fileURLToPath } from "node:url";

/** The built command. */
export const WATCHD = fileURLToPath(import.meta.resolve("@watch/cli/dist/bin.js"));
