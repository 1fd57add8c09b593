function linesOf(text: string): string[] {
  return text.trimEnd().split(/\r?\n/);
}

/**
 * Lays the owner's edit of `base` over the model's rewrite of it. The model rewrites freely, so
 * positions mean nothing: lines that the owner added are kept, and those removed stay removed.
 */
export function keepOwnersEdit(base: string, edited: string, rewritten: string): string {
  if (edited === base) {
    return rewritten;
  }

  const before = new Set(linesOf(base));
  const after = new Set(linesOf(edited));

  const wasRemoved = (line: string): boolean => line !== "" && before.has(line) && !after.has(line);
  const kept = linesOf(rewritten).filter((line) => !wasRemoved(line));
  const added = linesOf(edited).filter((line) => !before.has(line) && !kept.includes(line));

  return `${[...kept, ...added].join("\n")}\n`;
}
