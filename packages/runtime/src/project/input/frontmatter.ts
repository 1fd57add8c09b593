import matter from "gray-matter";
import { mistakeAt, type Source } from "./mistake.js";
import { quote } from "./suggest.js";
import { readYaml, refuseOversize } from "./yaml-source.js";

const OPENING = /^\s*-{3,}\s*(ya?ml)?\s*$/;
const CLOSING = /^\s?(-{3,}|\.{3})\s*$/;
const SETTING = /^\s*([a-z_]+)\s*[:=]\s*(.*)$/;

export interface Markdown {
  frontmatter: Source;
  body: string;
}

/** A setting that slipped out of the frontmatter would be taken for prose: `gate` would be off. */
function refuseStraySettings(file: string, lines: string[], start: number, keys: string[]): void {
  const firstText = lines.findIndex((line, index) => index >= start && /\w/.test(line));

  for (const [index, line] of lines.entries()) {
    const [, key = "", value = ""] = SETTING.exec(line) ?? [];
    const isLoneValue = !/\s/.test(value.trim());
    const isSuspect = start === 0 || (index === firstText && isLoneValue);

    if (isSuspect && keys.includes(key)) {
      throw mistakeAt(
        `${file}:${index + 1}`,
        `${quote(key)} is outside the frontmatter. Settings go at the very top, between two --- lines.`,
      );
    }
  }
}

/** Splits a file into its settings, which are optional, and its text. */
export function readMarkdown(file: string, text: string, keys: string[]): Markdown {
  const lines = text.split("\n");
  const opening = lines.findIndex((line) => line.trim() !== "");
  const firstLine = lines[opening] ?? "";

  if (!firstLine.trimStart().startsWith("---")) {
    refuseStraySettings(file, lines, 0, keys);

    return { frontmatter: readYaml("", { file }), body: text.trim() };
  }

  if (!OPENING.test(firstLine)) {
    throw mistakeAt(`${file}:${opening + 1}`, "frontmatter is YAML, and opens with --- alone.");
  }

  const indent = firstLine.slice(0, firstLine.indexOf("-"));

  const closing = lines.findIndex(
    (line, index) => index > opening && CLOSING.test(line.replace(indent, "")),
  );

  if (closing < 0) {
    throw mistakeAt(`${file}:${opening + 1}`, "the frontmatter is not closed. End it with ---.");
  }

  refuseStraySettings(file, lines, closing + 1, keys);
  refuseOversize(lines.slice(opening + 1, closing).join("\n"), `${file}:${opening + 2}`);

  const fences = [firstLine, `${lines[closing]}\n`] satisfies [string, string];
  let frontmatter = readYaml("", { file });

  function parse(yaml: string): object {
    frontmatter = readYaml(yaml, { file, firstLine: opening + 1, typedKey: "probe_args" });

    return frontmatter.values;
  }

  // The whole opening line is the delimiter, so gray-matter finds no `---js` to run as code.
  const { content } = matter(`${lines.slice(opening).join("\n")}\n`, {
    delimiters: fences,
    engines: { yaml: parse },
  });

  return { frontmatter, body: content.trim() };
}
