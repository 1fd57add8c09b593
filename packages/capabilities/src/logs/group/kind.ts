import { createHash } from "node:crypto";
import { type Level, rankOf } from "../levels.js";
import type { Entry } from "../parse/entry-joiner.js";
import { fixedWordsOf, templateOf } from "./template.js";

const KEY_CHARS = 10;
const OPENING_WORDS = 3;

/** What the entries of one group have in common. */
export interface Kind {
  key: string;
  template: string;
}

function keyOf(level: Level, words: string[]): string {
  const hash = createHash("sha256").update([level, ...words].join("\n"));

  return hash.digest("hex").slice(0, KEY_CHARS);
}

/** One error from two programs is two problems. Routine lines are better counted together. */
export function tellingSourceOf({ level, source }: Entry): string {
  return rankOf(level) >= rankOf("error") ? source : "";
}

export function kindOf(entry: Entry): Kind {
  const withoutPackage = tellingSourceOf(entry).replace(/^.*(?:\/|\.(?=[A-Z]))/, "");
  const source = withoutPackage.replace(/\d+/g, "");
  const message = templateOf(entry.message);
  const cause = entry.message.includes(entry.cause) ? "" : templateOf(entry.cause);
  const said = message.startsWith("Traceback") && cause ? [cause] : [message, cause];

  return {
    key: keyOf(entry.level, [source, ...said].map(fixedWordsOf).filter(Boolean)),
    template: (source && `${source}: `) + said.filter(Boolean).join(" | "),
  };
}

/** Everything that opens with the same words. */
export function broaderKindOf(level: Level, { template }: Kind): Kind {
  const opening = fixedWordsOf(template).split(" ").slice(0, OPENING_WORDS).join(" ");

  return { key: keyOf(level, [opening, "…"]), template: `${opening} …` };
}

export function catchAllKindOf(level: Level): Kind {
  return { key: keyOf(level, ["…"]), template: "(other messages)" };
}
