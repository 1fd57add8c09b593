import { Revealed } from "./revealed.js";

const DIFF_CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

function diffClassOf(line: string, index: number): string | undefined {
  const isFileHeader = index < 2 && /^(?:---|\+\+\+) /.test(line);

  return isFileHeader ? "hunk" : DIFF_CLASSES[line.charAt(0)];
}

/** Shows text that `reveal` has spelt out. Nothing is cut, folded or scrolled out of sight. */
export function Exact({ format, revealed }: { format: string; revealed: string }) {
  return (
    <pre class={`exact ${format}`}>
      {revealed.split(/(?<=\n)/).map((line, index) => (
        <span class={format === "diff" ? diffClassOf(line, index) : undefined}>
          <Revealed text={line} />
        </span>
      ))}
    </pre>
  );
}
