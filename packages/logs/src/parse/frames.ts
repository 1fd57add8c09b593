const LIBRARY = new RegExp(
  [
    String.raw`[/\\](?:node_modules|site-packages|dist-packages|vendor|gems|\.cargo|rustc)[/\\]`,
    "/lib/(?:python|ruby)|/go/(?:src/(?:runtime|net)|pkg/mod)/|<frozen |<internal:|[( ]node:",
    String.raw`^\s*\w+ \([\d.]+\) lib/`,
    String.raw`\bat (?:\S+/)?(?:javax?|jakarta|jdk|sun|com\.sun|kotlinx?|scala|reactor|System|Microsoft|Npgsql)\.`,
    String.raw`\bat (?:\S+/)?(?:org\.(?:springframework|apache|hibernate|eclipse|postgresql)|io\.(?:netty|undertow)|com\.(?:zaxxer|mysql|fasterxml))\.`,
  ].join("|"),
);

const FRAME =
  /^\s*(?:at \S.*[:( ]\d+\)?|File ".*", line \d+.*|(?:from )?\S+:\d+:in .*|\S+\.(?:erb|haml|slim|jbuilder):\d+$|#\d+ \S+\(\d+\).*|\/\S+\.go:\d+)/;
const TAGS = /^(?:\[[^\]]{1,60}\] ){1,5}/;
const ESCAPE_OR_END = /\\[nrt"/\\]|"(?=\}|, ?")/g;
const MAX_FRAMES = 8;
const MAX_FRAME_CHARS = 200;

/** Whether a frame lies in a framework or a runtime, and not in the application. */
export function isLibraryFrame(line: string): boolean {
  return LIBRARY.test(line);
}

/** Python lists the innermost frame last, the others first. */
export function listsInnermostLast(trace: string): boolean {
  return trace.includes("Traceback (most recent call last)");
}

/** The application's frames, innermost first. The trace may be a string inside a record. */
export function applicationFrames(entry: string): string[] {
  const text = entry.includes("\n")
    ? entry
    : entry.replace(ESCAPE_OR_END, (found) => (found === '"' ? "\n" : JSON.parse(`"${found}"`)));
  const frames = text
    .split("\n")
    .map((line) => line.replace(TAGS, ""))
    .filter((line) => !isLibraryFrame(line))
    .flatMap((line) => FRAME.exec(line)?.[0].trim().slice(0, MAX_FRAME_CHARS) ?? []);

  return [...new Set(listsInnermostLast(text) ? frames.reverse() : frames)].slice(0, MAX_FRAMES);
}
