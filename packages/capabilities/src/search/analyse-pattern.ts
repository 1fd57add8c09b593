import { MASKED } from "../secrets/mask.js";

/** Shorter words are on too many lines to narrow a search. */
const MIN_WORD_LENGTH = 3;

/** One atom of a regex, with any quantifiers that follow it. */
const ATOM = /(\[\^?(?:\\.|[^\\[\]])+\]|\\.|[^\\[])((?:[*+?]|\{[^}]*\})*)/guy;
const LITERAL = /^(?:[\w '"=:;,<>@#/!%&-]|\\[.()$*+?{}|/-])$/;

/** Atoms other than literals that can match neither bracket of the mask. */
const BRACKETLESS = /^(?:[()|^$]|\\[wds]|\[(?:a-[fz]|A-[FZ]|0-9|[\w .])+-?\])$/;

/** Inline flags, and escapes longer than two characters. */
const UNSUPPORTED = /\(\?(?!:)|\\[pPxuU]|\\b\{/;

/** What is certain about a regex. When in doubt, nothing is. */
export interface PatternFacts {
  /** Regexes for plain words. A masked line matches only if its original holds one of them. */
  words?: string[];
  /** No match can overlap the mask, so a masked line matches only if its original does. */
  avoidsMask: boolean;
}

/** For each branch, the longest literal text that it requires and that is no part of the mask. */
function findRequiredTexts(atoms: readonly (readonly string[])[]): string[] {
  const required: string[] = [];
  let longest = "";
  let run = "";
  let depth = 0;

  for (const [, atom = "", quantifiers] of [...atoms, ["|", "|", ""]]) {
    depth += Number(atom === "(") - Number(atom === ")");

    if (depth === 0 && !quantifiers && LITERAL.test(atom)) {
      run += atom;
      continue;
    }

    if (run.length > longest.length && !MASKED.includes(run.toLowerCase())) {
      longest = run;
    }

    run = "";

    if (depth === 0 && atom === "|") {
      required.push(longest);
      longest = "";
    }
  }

  return depth === 0 ? required : [""];
}

export function analysePattern(pattern: string): PatternFacts {
  const flags = pattern.startsWith("(?i)") ? "(?i)" : "";
  const body = pattern.slice(flags.length);
  const atoms = [...body.matchAll(ATOM)];

  if (UNSUPPORTED.test(body) || atoms.map(([text]) => text).join("") !== body) {
    return { avoidsMask: false };
  }

  const required = findRequiredTexts(atoms);
  const areWords = required.every((text) => text.length >= MIN_WORD_LENGTH);
  const isBracketless = atoms.every(
    ([, atom = ""]) => LITERAL.test(atom) || BRACKETLESS.test(atom),
  );

  return {
    words: areWords ? required.map((word) => flags + word) : undefined,
    avoidsMask: isBracketless && required.every(Boolean),
  };
}
