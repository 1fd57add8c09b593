import type { Span } from "../markdown/span.js";

/** One of a service's limits on a message. The sizes of its spans must add up to at most `max`. */
export interface Limit {
  max: number;
  sizeOf(span: Span): number;
}

/** Fills up to `maxPieces` pieces. Pieces and `rest` together hold every character. */
export function splitSpans(
  spans: readonly Span[],
  limits: readonly Limit[],
  maxPieces: number,
): { pieces: Span[][]; rest: Span[] } {
  const pieces: Span[][] = [];
  let rest = [...spans];

  while (rest.length > 0 && pieces.length < maxPieces) {
    const [piece, remainder] = cutAt(rest, nextCut(rest, limits));

    pieces.push(piece);
    rest = remainder;
  }

  return { pieces, rest };
}

/** How many characters the next piece takes. */
function nextCut(spans: readonly Span[], limits: readonly Limit[]): number {
  const room = limits.map((limit) => ({ ...limit }));
  const fits = (span: Span) => room.every((limit) => limit.sizeOf(span) <= limit.max);
  let taken = "";

  for (const span of spans) {
    if (!fits(span)) {
      // A link moves to the next piece whole.
      const part = span.href && taken ? 0 : longestStart(span, fits);

      return bestBreak(taken + span.text.slice(0, part + 2), taken.length + part);
    }

    for (const limit of room) {
      limit.max -= limit.sizeOf(span);
    }

    taken += span.href ? span.text.replace(/\s/g, "_") : span.text;
  }

  return taken.length;
}

function longestStart(span: Span, fits: (span: Span) => boolean): number {
  let low = 0;
  let high = span.text.length;

  while (low < high) {
    const middle = Math.ceil((low + high) / 2);

    if (fits({ ...span, text: span.text.slice(0, middle) })) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }

  return low;
}

/** At or before `end`: after a line, else after a word, else between two characters. */
function bestBreak(text: string, end: number): number {
  for (const gap of ["\n", " "]) {
    const cut = text.lastIndexOf(gap, end - 1) + 1;

    if (cut > end / 2) {
      return cut;
    }
  }

  // A piece that began with the `@` of an address would begin with a mention.
  const latest = text[end] === "@" ? end - 1 : end;
  const graphemeStart = new Intl.Segmenter().segment(text).containing(latest)?.index ?? latest;

  if (graphemeStart > end / 2) {
    return graphemeStart;
  }

  return /[\uDC00-\uDFFF]/.test(text[end] ?? "") ? end - 1 : end;
}

function cutAt(spans: readonly Span[], offset: number): [Span[], Span[]] {
  const head: Span[] = [];
  let missing = offset;

  for (const [index, span] of spans.entries()) {
    if (span.text.length > missing) {
      const start = { ...span, text: span.text.slice(0, missing) };
      const end = { ...span, text: span.text.slice(missing) };

      return [missing > 0 ? [...head, start] : head, [end, ...spans.slice(index + 1)]];
    }

    head.push(span);
    missing -= span.text.length;
  }

  return [head, []];
}
