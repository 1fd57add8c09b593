export interface Frame {
  path: string;
  line: number;
}

const MAX_TRACE_CHARS = 20_000;
const MAX_FRAMES = 5;

const PYTHON_FRAME = /File "([^"\n]+)", line (\d+)/g;
const JAVA_FRAME = /\bat ((?:\w+\.)+)[\w$]+\.[\w$<>]+\(([\w$]+\.(?:java|kt|scala)):(\d+)\)/g;

/** `path:3`, as Node, Ruby, Go and Rust write it; PHP's `path(3)` and `path on line 3`; .NET's `path:line 3`. */
const OTHER_FRAME =
  /(?<![\w@.~/+\\[\]-])([\w@.~/+\\[\]-]{1,300}\.(?:[cm]?[jt]sx?|py|rb|erb|haml|slim|jbuilder|php|go|rs|exs?|cs|vue|svelte|lua))(?::line |:|\(| on line )(\d+)/g;

const LIBRARY_PATH =
  /(^|\/)(node_modules|site-packages|dist-packages|vendor|gems|\.?venv|\.cargo|rustc|deps|go\/pkg|go\/src|lib\/(python|ruby)[\d.]*)\/|^(<|internal\/|java\/|javax\/|jakarta\/|jdk\/|sun\/|org\/(springframework|apache|hibernate|postgresql)\/)/;

/** Where a language's sources lie, when a frame names only their package. */
const SOURCE_ROOTS = ["", "src/main/java/", "src/main/kotlin/"];

function framesOf(trace: string): Frame[] {
  const frameOf = (path = "", line = ""): Frame => ({
    path: path.replaceAll("\\", "/"),
    line: Number(line),
  });

  // Python alone prints the innermost frame last.
  const python = [...trace.matchAll(PYTHON_FRAME)]
    .map(([, path, line]) => frameOf(path, line))
    .reverse();
  const java = [...trace.matchAll(JAVA_FRAME)].map(([, pack = "", file, line]) =>
    frameOf(`${pack.replaceAll(".", "/")}${file}`, line),
  );
  const others = [...trace.matchAll(OTHER_FRAME)].map(([, path, line]) =>
    frameOf(path?.replace(/^\/{3}/, "/"), line),
  );

  return [python, java, others].find((frames) => frames.length > 0) ?? [];
}

/** The longest end of a server's path that names a file in the repository. */
function toRepository(path: string, isFile: (path: string) => boolean): string | undefined {
  const parts = path.split("/").filter((part) => !["", ".", ".."].includes(part));

  return parts
    .flatMap((_part, start) => SOURCE_ROOTS.map((root) => root + parts.slice(start).join("/")))
    .find(isFile);
}

/**
 * The frames of a trace that are the application's own, innermost first. Their paths are the
 * repository's if it has any of them, and otherwise as they were logged.
 */
export function applicationFrames(trace: string, isFile: (path: string) => boolean): Frame[] {
  // JSON logs escape their traces.
  const text = trace
    .slice(-MAX_TRACE_CHARS)
    .replace(/\\n/g, "\n")
    .replace(/\\(["/])/g, "$1");
  const own = framesOf(text).filter(({ path }) => !LIBRARY_PATH.test(path));

  const mapped = own.flatMap(({ path, line }) => {
    const inRepository = toRepository(path, isFile);

    return inRepository ? { path: inRepository, line } : [];
  });

  return (mapped.length > 0 ? mapped : own).slice(0, MAX_FRAMES);
}
