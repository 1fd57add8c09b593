import { digestOf } from "../util/text.js";
import type { Goal } from "./agent.js";
import { GOAL_KEY_NAMES, goalKeys } from "./declarations/agent-keys.js";
import type { ReadFile } from "./input/file-cache.js";
import { check } from "./input/mistake.js";
import { wordingOf } from "./input/owner-text.js";
import { type Loaded, loadMarkdown } from "./load-markdown.js";

export function loadGoal(read: ReadFile, dir: string, path: string): Loaded<Goal> {
  return loadMarkdown({ read, dir, path, keys: GOAL_KEY_NAMES }, ({ name, frontmatter, body }) => {
    const { weight, daily_budget, authority } = check(frontmatter, goalKeys);
    const goal = { name, weight, dailyBudgetUsd: daily_budget, authority, text: body };

    return { ...goal, hash: digestOf({ ...goal, text: wordingOf(body) }) };
  });
}
