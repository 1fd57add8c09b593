import { eachMatch, type Rule, type Span } from "./rule.js";

/** Quotes as nginx, HTML and JSON within JSON write them, and the brackets of a form's field. */
const ESCAPE = /\\(?<!\\\\)\\{0,14}(?:\\"|(?:x|u00)2[27])|&(?:quot|#34|#39|#x27);|%5[BD]/g;

function characterOf(escaped: string): string {
  if (escaped.startsWith("%")) {
    return decodeURIComponent(escaped);
  }

  return /27|39/.test(escaped) ? "'" : '"';
}

/** The same rule, but it reads each escape as the character that it stands for. */
export function seeingThroughEscapes({ clue, find }: Rule): Rule {
  return {
    clue,
    find(text, found) {
      const shifts: { after: number; by: number }[] = [];
      const spans: Span[] = [];
      let plain = "";
      let position = 0;

      eachMatch(ESCAPE, text, ({ 0: escaped, index }) => {
        plain += text.slice(position, index) + characterOf(escaped);
        position = index + escaped.length;
        shifts.push({ after: plain.length, by: position - plain.length });
      });

      find(plain + text.slice(position), spans);

      // Spans come nearly in order, so the search goes on from where it last ended.
      let passed = 0;

      function inText(index: number): number {
        while ((shifts[passed]?.after ?? Infinity) <= index) {
          passed += 1;
        }

        while ((shifts[passed - 1]?.after ?? 0) > index) {
          passed -= 1;
        }

        return index + (shifts[passed - 1]?.by ?? 0);
      }

      for (const [start, end] of spans) {
        found.push([inText(start), inText(end)]);
      }
    },
  };
}
