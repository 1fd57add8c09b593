import { basename, relative } from "node:path";
import { WatchError } from "../contracts/watch-error.js";
import { name as nameValue } from "./declarations/agent-keys.js";
import type { ReadFile } from "./input/file-cache.js";
import { type Markdown, readMarkdown } from "./input/frontmatter.js";
import { mistakeAt } from "./input/mistake.js";
import { textOf } from "./input/owner-text.js";

/** What became of an agent's or a goal's file. */
export type Loaded<Value> = { file: string; name: string } & (
  | { value: Value }
  | { message: string }
);

export interface MarkdownFile extends Markdown {
  /** Absolute. */
  path: string;
  /** Relative to the project folder. */
  file: string;
  /** From the frontmatter, else from the file's name. */
  name: string;
}

/** Hands a file to `build`. A mistake, here or there, becomes the file's message. */
export function loadMarkdown<Value>(
  { read, dir, path, keys }: { read: ReadFile; dir: string; path: string; keys: string[] },
  build: (markdown: MarkdownFile) => Value,
): Loaded<Value> {
  const file = relative(dir, path);
  let name = basename(path).replace(/\.md$/i, "").normalize();

  try {
    const text = textOf(file, read(path));

    // A failed save leaves this, and the defaults could grant more than the lost settings did.
    if (text.trim() === "") {
      throw mistakeAt(file, "this file is empty.");
    }

    const markdown = readMarkdown(file, text, keys);
    const { values } = markdown.frontmatter;

    name = nameValue.safeParse(values.name).data?.normalize() ?? name;

    if (!values.name && nameValue.safeParse(name).data !== name) {
      throw mistakeAt(file, "this file's name cannot serve as a name. Rename it, or set name.");
    }

    return { file, name, value: build({ ...markdown, path, file, name }) };
  } catch (error) {
    if (error instanceof WatchError) {
      return { file, name, message: error.message };
    }

    throw error;
  }
}

/** Files that share a name all fail: they would share a memory, and either may be the real one. */
export function refuseNamesakes<Value>(files: readonly Loaded<Value>[]): Loaded<Value>[] {
  const filesByName = new Map<string, string[]>();

  for (const { file, name } of files) {
    filesByName.set(name.toLowerCase(), [...(filesByName.get(name.toLowerCase()) ?? []), file]);
  }

  return files.map((loaded) => {
    const { file, name } = loaded;
    const other = filesByName.get(name.toLowerCase())?.find((one) => one !== file);

    return other && "value" in loaded
      ? { file, name, message: `${file}: ${other} is also named "${name}". Rename one of them.` }
      : loaded;
  });
}
