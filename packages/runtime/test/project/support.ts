import { type Files, scratchDir } from "@watch/testing/scratch";
import { openProject, type ProjectOptions } from "../../src/project/open-project.js";

export function load(files: Files = {}, options: ProjectOptions = {}) {
  return openProject({ dir: scratchDir(files), env: {}, ...options }).read();
}

export function agentFile(frontmatter: string, prompt = "Look around.") {
  return `---\n${frontmatter}\n---\n\n${prompt}\n`;
}

export function loadAgent(frontmatter: string, files: Files = {}, options?: ProjectOptions) {
  const project = load({ "agents/db.md": agentFile(frontmatter), ...files }, options);

  if (project.problems.length > 0) {
    throw new Error(project.problems[0].message);
  }

  return project.agents[0];
}
