import type { Frame } from "./frames.js";

/** A change this close to the failing line is probably in the same function. */
const NEARBY_LINES = 5;

/** An added or removed line that is neither blank nor a comment. */
const CODE_CHANGE = /^[+-](?!\s*($|\/\/|\/?\*|#(?![a-z[])))/;

/** An added line that opens a function, method or class, or a constant of a whole file. */
const DECLARATION =
  /^\+(\s*(?:(?:export|async|public|private|protected|static|pub) )*(?:function|def|class|func|fn) |(?:export )?const )/;

const NOT_CODE =
  /\.(md|txt|rst|lock)$|(^|\/)(docs?|tests?|spec|__tests__)\/|[._](test|spec)\.\w+$|-lock\./;

export interface ChangedFile {
  path: string;
  patch: string;
}

interface TracedLine {
  frame: Frame;
  /** Where the frame's line stood after the commit that is being examined. */
  line: number;
  isInnermost: boolean;
}

/** What of an error has not been put down to a commit yet. */
export interface Trail {
  names: string[];
  lines: TracedLine[];
}

interface Evidence {
  /** From 1 to 5. */
  strength: number;
  file: ChangedFile;
  /** Completes "It changed …". */
  what: string;
  name?: string;
}

/** The indexes of added lines that only declare something new, and so change nothing beside them. */
function newDeclarationsIn(lines: readonly string[]): Set<number> {
  const found = new Set<number>();
  let isDeclaration: boolean | undefined;

  for (const [index, text] of lines.entries()) {
    if (!text.startsWith("+")) {
      // What replaces removed lines is not new.
      isDeclaration = text.startsWith("-") ? false : undefined;
    } else if (CODE_CHANGE.test(text)) {
      isDeclaration ??= DECLARATION.test(text);
    }

    if (isDeclaration) {
      found.add(index);
    }
  }

  return found;
}

/** How far a line is from the nearest change of code in a patch, and where it stood before the patch. */
function followLine(patch: string, line: number): { distance: number; before: number } {
  const lines = patch.split("\n");
  const declarations = newDeclarationsIn(lines);
  let [position, distance, before] = [0, Number.POSITIVE_INFINITY, line];

  for (const [index, text] of lines.entries()) {
    const hunkStart = /^@@ \S+ \+(\d+)/.exec(text)?.[1];
    const isRemoved = text.startsWith("-");

    // A removed line lay just above the present position.
    if (CODE_CHANGE.test(text) && (position === line || !declarations.has(index))) {
      distance = Math.min(distance, Math.abs(position - (isRemoved ? 0.5 : 0) - line));
    }

    before +=
      Number(isRemoved && position <= line) - Number(text.startsWith("+") && position < line);
    position = hunkStart ? Number(hunkStart) : position + Number(/^[+ ]/.test(text));
  }

  return { distance, before };
}

function evidenceOfFrame(
  file: ChangedFile,
  { frame, isInnermost }: TracedLine,
  distance: number,
): Evidence[] {
  const place = `${frame.path}:${frame.line}`;

  if (distance === 0) {
    return isInnermost
      ? [{ file, strength: 5, what: `the failing line, ${place},` }]
      : [{ file, strength: 3, what: `${place}, which calls the failing code,` }];
  }

  if (distance <= NEARBY_LINES) {
    return [{ file, strength: isInnermost ? 3 : 1, what: `the code next to ${place}` }];
  }

  return isInnermost && Number.isFinite(distance)
    ? [{ file, strength: 1, what: `another part of the failing file, ${frame.path},` }]
    : [];
}

/** A name counts if the patch brings it in or takes it away, not if it merely rewrites a line with it. */
function evidenceOfNames(file: ChangedFile, names: readonly string[]): Evidence[] {
  const changes = NOT_CODE.test(file.path)
    ? []
    : file.patch.split("\n").filter((text) => CODE_CHANGE.test(text));

  const countIn = (marker: string, name: string): number =>
    changes.filter((text) => text.startsWith(marker) && text.split(/\W+/).includes(name)).length;

  return names
    .filter((name) => countIn("+", name) !== countIn("-", name))
    .map((name) => ({
      file,
      name,
      strength: 4,
      what: `"${name}", which the error names, in ${file.path}`,
    }));
}

/** Like `git blame`, it follows each line and name back only to the last commit that changed it. */
export function examine(
  files: readonly ChangedFile[],
  trail: Trail,
): { evidence: Evidence[]; rest: Trail } {
  const ofNames = files.flatMap((file) => evidenceOfNames(file, trail.names));

  const followed = trail.lines.map((traced) => {
    const file = files.find(({ path }) => path === traced.frame.path);
    const { distance, before } = followLine(file?.patch ?? "", traced.line);

    return {
      evidence: file ? evidenceOfFrame(file, traced, distance) : [],
      rest: distance === 0 ? [] : [{ ...traced, line: before }],
    };
  });

  return {
    evidence: [...ofNames, ...followed.flatMap(({ evidence }) => evidence)],
    rest: {
      names: trail.names.filter((name) => !ofNames.some((found) => found.name === name)),
      lines: followed.flatMap(({ rest }) => rest),
    },
  };
}
