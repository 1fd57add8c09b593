import { closest, didYouMean, quote } from "./input/suggest.js";

/** The built-in functions that `tools` can name, in an agent and among the kill switches. */
export const FUNCTION_NAMES = [
  ...["read_file", "tail_file", "file_size", "list_dir", "glob", "search_content"],
  ...["logs", "log_entries", "series", "git_changes", "git_diff", "system_metrics", "introspect"],
  ...["sql", "redis", "fetch", "http_check"],
  ...["write_file", "remember", "record", "finding", "resolve", "all_clear", "report"],
  ...["list_pr", "open_pr", "edit_file", "exec", "propose_check", "mcp"],
];

/** Only for telling a slip from a name that is new: Claude Code adds tools often. */
const CLAUDE_TOOLS = [
  ...["Agent", "Bash", "Edit", "Glob", "Grep", "LS", "LSP", "MultiEdit", "NotebookEdit"],
  ...["NotebookRead", "Read", "Skill", "Task", "TodoWrite", "WebFetch", "WebSearch", "Write"],
];

export function isClaudeTool(name: string): boolean {
  return /^[A-Z][A-Za-z]*(\(.*\))?$/s.test(name);
}

/** Claude Code spells `mcp.github.search` as `mcp__github__search`. */
export function withDots(name: string): string {
  return name.startsWith("mcp__") ? name.replace(/__\*$/, "").replaceAll("__", ".") : name;
}

/** What is wrong with the name of a function or of a group such as `mcp.github`, if anything. */
export function faultInFunctionName(name: string, known: readonly string[]): string | undefined {
  if (name.startsWith("mcp.") || known.some((one) => `${one}.`.startsWith(`${name}.`))) {
    return undefined;
  }

  const hint = didYouMean(name, known) || ` The functions are ${known.join(", ")}.`;

  return `there is no function ${quote(name)}.${hint}`;
}

/** The same for an entry of an agent's `tools`, which may also be one of Claude Code's. */
export function faultInToolName(name: string, known: readonly string[]): string | undefined {
  if (!isClaudeTool(name)) {
    return faultInFunctionName(name, ["default", ...known]);
  }

  const bare = name.replace(/\(.*/s, "");
  const meant = closest(bare, [...CLAUDE_TOOLS, "default", ...known]) ?? bare;

  return meant === bare
    ? undefined
    : `there is no tool ${quote(bare)}. Did you mean ${quote(meant)}?`;
}
