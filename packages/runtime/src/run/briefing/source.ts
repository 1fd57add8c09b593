import { shorten } from "../../util/text.js";
import { findingsInFocus } from "./findings.js";
import type { Section } from "./layout.js";
import { isAbsence, type Subject } from "./subject.js";

const MAX_PLACES = 3;
const LINES_BEFORE = 8;
const LINES_AFTER = 4;
const MAX_LINE_CHARS = 160;

/** A frame may name a file that the application's folder does not have. */
async function excerptAt(place: string, { read }: Subject): Promise<string[]> {
  const [, path = "", number] = /^(.*):(\d+)$/.exec(place) ?? [];
  const line = Number(number);
  const offset = Math.max(1, line - LINES_BEFORE);

  const text = await read<string>("read_file", {
    path,
    offset,
    limit: line + LINES_AFTER - offset + 1,
  }).catch((error) =>
    isAbsence(error) || path.startsWith("/") ? undefined : Promise.reject(error),
  );

  const lines = text
    ?.trimEnd()
    .split(/\r?\n/)
    .map((code, index) => {
      const mark = offset + index === line ? ">" : "";

      return `${mark}${offset + index} ${shorten(code, MAX_LINE_CHARS)}`.trimEnd();
    });

  return text && lines ? [[path, ...lines].join("\n")] : [];
}

export async function describeSource(subject: Subject): Promise<Section[]> {
  const places = new Set(findingsInFocus(subject).flatMap(({ origin }) => origin?.place ?? []));
  const excerpts = await Promise.all(
    [...places].slice(0, MAX_PLACES).map((place) => excerptAt(place, subject)),
  );

  return [
    {
      heading: "Source around the failing line, which is marked >:",
      source: "code",
      items: excerpts.flat(),
      noun: "excerpt",
      more: "See watch.read_file.",
      weight: 2,
    },
  ];
}
