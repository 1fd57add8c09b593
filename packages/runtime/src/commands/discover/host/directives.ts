import { dirname, resolve } from "node:path";
import { globSync } from "tinyglobby";
import { textAt } from "./reading.js";

/** `name args… { children }`, the form that nginx's and Caddy's settings share. */
export interface Directive {
  name: string;
  args: string[];
  children: Directive[];
}

export interface Syntax {
  /** Matches a comment, a quoted word (captured), or any other word or mark. */
  token: RegExp;
  end: string;
  /** The directive that stands for the files that it names. */
  include: string;
}

const MAX_INCLUDE_DEPTH = 8;

function parse(text: string, { token, end }: Syntax): Directive[] {
  const top: Directive[] = [];
  const blocks = [top];
  let words: string[] = [];

  for (const [word, quote, quoted] of `${text}\n`.matchAll(token)) {
    if (!["{", "}", end].includes(word)) {
      words.push(...(word.startsWith("#") ? [] : [quote ? (quoted ?? "") : word]));
      continue;
    }

    const [name = "", ...args] = words;
    const directive: Directive = { name, args, children: [] };

    if (name || word === "{") {
      blocks.at(-1)?.push(directive);
    }

    if (word === "{") {
      blocks.push(directive.children);
    } else if (word === "}") {
      blocks.pop();
    }

    words = [];
  }

  return top;
}

/** A file's directives, with those of the files that it includes in their places. */
export function readDirectives(mainFile: string, syntax: Syntax): Directive[] {
  function expand(directives: Directive[], depth: number): Directive[] {
    return directives.flatMap((directive) => {
      const isInclude = directive.name === syntax.include && depth < MAX_INCLUDE_DEPTH;
      const pattern = resolve(dirname(mainFile), directive.args[0] ?? "");
      const files = isInclude
        ? globSync(pattern, { absolute: true, expandDirectories: false })
        : [];

      return files.length > 0
        ? files.sort().flatMap((file) => expand(parse(textAt(file), syntax), depth + 1))
        : { ...directive, children: expand(directive.children, depth) };
    });
  }

  return expand(parse(textAt(mainFile), syntax), 0);
}

export function named(directives: Directive[], ...names: string[]): Directive[] {
  return directives.filter(({ name }) => names.includes(name));
}

/** The directives and all that they hold. */
export function flatten(directives: Directive[]): Directive[] {
  return directives.flatMap((directive) => [directive, ...flatten(directive.children)]);
}
