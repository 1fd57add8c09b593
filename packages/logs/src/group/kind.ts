import { hash } from "node:crypto";
import { type Level, rankOf } from "../levels.js";
import type { Entry } from "../parse/entry-joiner.js";
import type { Line } from "../parse/line.js";
import { withoutNumbers } from "../parse/numbers.js";
import { CAUSED_BY } from "../parse/roles.js";
import { fixedWordsOf, templateOf } from "./template.js";

const KEY_CHARS = 10;
const OPENING_WORDS = 3;

/** What the entries of one group have in common. */
export interface Kind {
  key: string;
  template: string;
}

function keyOf(level: Level, words: string[]): string {
  return hash("sha256", [level, ...words].join("\n")).slice(0, KEY_CHARS);
}

/** One error from two programs is two problems. Routine lines are better counted together. */
function tellingSourceOf({ level, source }: Line): string {
  const name = source.replace(/^.*(?:\/|\.(?=[A-Z]))/, "");
  const template = rankOf(level) >= rankOf("error") ? templateOf(name) : "";

  return template === "<*>" ? "" : template;
}

/** Quick to work out, and equal only for entries of one kind. */
export function outlineOf({ head, cause }: Entry): string {
  const said = withoutNumbers(`${head.message}\n${cause?.message ?? ""}`);

  return `${head.level}\n${head.source}\n${said}`;
}

export function kindOf({ head, cause }: Entry): Kind {
  const source = tellingSourceOf(head);
  const message = head.role === "traceback" && cause ? "" : templateOf(head.message);
  const reason = cause ? templateOf(cause.message.replace(CAUSED_BY, "")) : "";
  const said = message.includes(reason) ? [message] : [message, reason].filter(Boolean);

  return {
    key: keyOf(head.level, [source, ...said].map(fixedWordsOf).filter(Boolean)),
    template: (source && `${source}: `) + said.join(" | "),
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
