import { messageOf } from "../contracts/watch-error.js";
import { openProject } from "./open-project.js";
import type { Project } from "./project.js";

export interface ProjectContext {
  /** The owner's files as last read. */
  project(): Project;
  /** Reads again whatever the owner has changed. Throws if the settings do not load. */
  reload(): Project;
  /** The same for work that must go on: settings that do not load become one of the problems. */
  refresh(): void;
}

/** Keeps the owner's files at hand, and the last settings that loaded while newer ones do not. */
export function followProject(options: Parameters<typeof openProject>[0]): ProjectContext {
  const source = openProject(options);
  let lastGood = source.read();
  let current: Project = lastGood;

  function reload(): Project {
    lastGood = source.read();
    current = lastGood;

    return current;
  }

  function refresh(): void {
    try {
      reload();
    } catch (error) {
      const message = `${messageOf(error)} The earlier settings stay in use.`;
      const file = message.startsWith(".env") ? ".env" : "watchd.yaml";

      if (current.problems[0]?.message !== message) {
        current = {
          ...lastGood,
          problems: [{ file, message }, ...lastGood.problems],
        };
      }
    }
  }

  return { project: () => current, reload, refresh };
}
