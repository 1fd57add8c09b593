/** Marks text from logs, pages, commands or memory as data. It cannot close its own mark. */
export function untrusted(source: string, text: string): string {
  const defused = text.replace(/<(\s*\/?\s*untrusted)/gi, "&lt;$1");

  return `<untrusted source="${source}">\n${defused.trimEnd()}\n</untrusted>`;
}
