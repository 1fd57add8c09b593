import { existsSync } from "node:fs";
import { join } from "node:path";
import { CommandError } from "./failure.js";
import type { Session } from "./session.js";

/** For a command that scripts call from anywhere, and that would only seem to work in a new store. */
export function requireProject({ dir }: Session): void {
  const isProject = ["watchd.yaml", "agents", ".watchd"].some((name) =>
    existsSync(join(dir, name)),
  );

  if (!isProject && !process.env.WATCHD_STORE) {
    throw new CommandError("usage", `There is no project in ${dir}. Name its folder with -C.`);
  }
}
