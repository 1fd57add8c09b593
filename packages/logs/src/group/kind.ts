import { hash } from "node:crypto";
import { type Level, rankOf } from "../levels.js";
import type { Line } from "../parse/line.js";
import { withoutNumbers } from "../parse/numbers.js";
import { CAUSED_BY } from "../parse/roles.js";
import { nameOf, OTHER_ROUTE, type Route } from "./routes.js";
import { fixedWordsOf, templateOf } from "./template.js";

const KEY_CHARS = 10;
const OPENING = /(?<![^ ])\p{L}+(?: \p{L}+(?![^ ,:.])){0,2}/u;
const SQL_TEXT = /'(?:[^'\\]|\\.)*'/g;

/** What the entries of one group have in common. */
export interface Kind {
  key: string;
  template: string;
}

/** The parts of an entry that decide its kind. */
export interface Saying {
  level: Level;
  head: Pick<Line, "source" | "message" | "role">;
  cause: Pick<Line, "message"> | undefined;
}

export function keyOf(level: Level, words: string[]): string {
  return hash("sha256", [level, ...words].join("\n")).slice(0, KEY_CHARS);
}

/** One error from two programs is two problems. Routine lines are better counted together. */
function tellingSourceOf({ level, head }: Saying): string {
  const isTelling = head.source !== "" && rankOf(level) >= rankOf("error");
  const template = isTelling ? templateOf(head.source.replace(/^.*(?:\/|\.(?=[A-Z]))/, "")) : "";

  return template === "<*>" ? "" : template;
}

/** Quick to work out, and equal only for entries of one kind. */
export function outlineOf({ level, head, cause }: Saying): string {
  return `${level}\n${head.source}\n${withoutNumbers(`${head.message}\n${cause?.message ?? ""}`)}`;
}

/** The message and its cause, each after `rewrite`. */
export function partsOf({ head, cause }: Saying, rewrite: (text: string) => string): string[] {
  if (head.role === "slowQuery") {
    return [`Slow query: ${rewrite(cause?.message.replace(SQL_TEXT, "0") ?? "")}`];
  }

  const message = head.role === "traceback" && cause ? "" : rewrite(head.message);
  const reason = cause ? rewrite(cause.message.replace(CAUSED_BY, "")) : "";

  return message.includes(reason) ? [message] : [message, reason].filter(Boolean);
}

export function titleOf(saying: Saying, parts: string[]): string {
  const source = tellingSourceOf(saying);

  return (source && `${source}: `) + parts.join(" | ");
}

export function kindOf(saying: Saying, rewrite: (text: string) => string = templateOf): Kind {
  const parts = partsOf(saying, rewrite);
  const words = [tellingSourceOf(saying), ...parts].filter(Boolean).map(fixedWordsOf);

  return { key: keyOf(saying.level, words.filter(Boolean)), template: titleOf(saying, parts) };
}

export function requestKindOf(level: Level, route: Route, status: number): Kind {
  const name = route.path === OTHER_ROUTE ? "Other requests" : nameOf(route);
  const template = `${name} returned ${status}`;

  return { key: keyOf(level, [template]), template };
}

/** The first words of a message. Far quicker to find than its template. */
export function openingOf({ head }: Saying): string {
  return OPENING.exec(head.message)?.[0] ?? "";
}

/** Everything that opens with the same words. */
export function broaderKindOf(level: Level, opening: string): Kind {
  return { key: keyOf(level, [opening, "…"]), template: `${opening} …` };
}

export function catchAllKindOf(level: Level): Kind {
  return { key: keyOf(level, ["…"]), template: "(other messages)" };
}
