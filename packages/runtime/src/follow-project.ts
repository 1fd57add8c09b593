import { openProject } from "./project/open-project.js";
import type { Project } from "./project/project.js";
import type { Runtime } from "./runtime.js";
import { messageOf } from "./watch-error.js";

/** Keeps the owner's files at hand, and the last settings that loaded while newer ones do not. */
export function followProject(
  options: Parameters<typeof openProject>[0],
): Pick<Runtime, "project" | "reload" | "refresh"> {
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

      if (current.problems[0]?.message !== message) {
        current = {
          ...lastGood,
          problems: [{ file: "watchd.yaml", message }, ...lastGood.problems],
        };
      }
    }
  }

  return { project: () => current, reload, refresh };
}
