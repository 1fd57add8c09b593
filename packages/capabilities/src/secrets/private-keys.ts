import { eachMatch, type Rule, type Span } from "./rule.js";

/** In every line that opens or closes a key. */
export const KEY_MARKER_CLUE = "PRIVATE KEY";

/** How far a key reaches from either marker. The largest in use are about 13 KB. */
export const MAX_KEY_LENGTH = 16 * 1024;

const MARKER = /-----(BEGIN|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const BASE64_RUN = /[A-Za-z0-9+/]{16,}={0,2}/g;
const SHORT_LAST_LINE = /(?<=^[ \t]*)[A-Za-z0-9+/=]+(?=\s*$(?![\s\S]))/m;
const BODY_LINE = /(?:^|\n)[ \t"']{0,40}([A-Za-z0-9+/]{64,76})(?![A-Za-z0-9+/])/g;

/** Tells encoded bytes from hashes, paths and long names. */
function isEncoded(run: string): boolean {
  return /[A-Z]/.test(run) && (run.match(/[a-z][A-Z\d]|[A-Z]{2}/g)?.length ?? 0) >= run.length / 8;
}

function findEncodedRuns(text: string, [start, end]: Span): Span[] {
  const runs: Span[] = [];

  eachMatch(BASE64_RUN, text.slice(start, end), ({ 0: run, index }) => {
    if (isEncoded(run)) {
      runs.push([start + index, start + index + run.length]);
    }
  });

  return runs;
}

/** Code that only mentions both markers has nothing encoded between them. */
function findWholeKey(text: string, body: Span): Span[] {
  const content = text.slice(...body);
  const isKey = /^[\w\s+/=\\.-]*$/.test(content) || findEncodedRuns(text, body).length > 0;

  return isKey ? [body] : [];
}

function findKeyEnd(text: string, [from, end]: Span): Span[] {
  const start = Math.max(from, end - MAX_KEY_LENGTH);
  const nearEnd = Math.max(start, end - 128);
  const lastLine = SHORT_LAST_LINE.exec(text.slice(nearEnd, end));
  const runs = findEncodedRuns(text, [start, end]);

  return lastLine ? [...runs, [nearEnd + lastLine.index, end]] : runs;
}

function findKeyStart(text: string, [start, end]: Span): Span[] {
  return findEncodedRuns(text, [start, Math.min(end, start + MAX_KEY_LENGTH)]);
}

/** Keys between their markers, and keys that have lost one marker to a cut. */
const markedKeys: Rule = {
  clue: KEY_MARKER_CLUE,
  find(text, found) {
    let from = 0;
    let isOpen = false;

    eachMatch(MARKER, text, ({ 0: marker, 1: kind, index }) => {
      const between: Span = [from, index];
      const closes = kind === "END";

      if (isOpen && closes && index - from <= MAX_KEY_LENGTH) {
        found.push(...findWholeKey(text, between));
      } else {
        found.push(...(isOpen ? findKeyStart(text, between) : []));
        found.push(...(closes ? findKeyEnd(text, between) : []));
      }

      from = index + marker.length;
      isOpen = !closes;
    });

    if (isOpen) {
      found.push(...findKeyStart(text, [from, text.length]));
    }
  },
};

/** A line from the middle of a key, seen without either marker. */
const bodyLines: Rule = {
  clue: String.raw`^[ \t"']*[A-Za-z0-9+/]{64}`,
  find(text, found) {
    eachMatch(BODY_LINE, text, ({ 1: run = "" }) => {
      if (isEncoded(run)) {
        found.push([BODY_LINE.lastIndex - run.length, BODY_LINE.lastIndex]);
      }
    });
  },
};

export const PRIVATE_KEY_RULES: readonly Rule[] = [markedKeys, bodyLines];
