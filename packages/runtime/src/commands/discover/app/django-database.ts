import { join } from "node:path";
import type { Variables } from "../../../project/input/references.js";
import { textAt } from "../host/reading.js";

const SETTINGS_MODULE = /DJANGO_SETTINGS_MODULE["'], *["']([\w.]+)/;
const DEFAULT_DATABASE = /^DATABASES\b[^=\n]*= *\{\s*["']default["']: *\{/gm;
const INNER_DICTIONARY = /: *\{[^{}]*\}/g;
const ENTRY = /["'](ENGINE|HOST|PORT|NAME|USER|PASSWORD)["']: *(.*)/g;
const LITERAL = /^(?:"([^"\\]*)"|'([^'\\]*)'|(\d+))(?= *(?:[,#]|$))/;

/** `os.environ["NAME"]`, `os.getenv("NAME", default)`, and the like in django-environ and decouple. */
const LOOKUP =
  /^[\w.]*(?:env|config)[\w.]*[([]["'](\w+)["'](?:, *(?:default=)?(.*?))?[)\]][ ,]*(?:#.*)?$/;

/** Undefined for what only Python can work out. */
function evaluate(code: string, variables: Variables): string | undefined {
  const [, name, fallback] = LOOKUP.exec(code) ?? [];

  return name
    ? (variables[name] ?? (fallback ? evaluate(fallback, variables) : undefined))
    : LITERAL.exec(code)?.slice(1).join("");
}

/** The default database's own entries, without those of `OPTIONS`, `OPTIONS["ssl"]` and `TEST`. */
function defaultBlockOf(code: string): string {
  const opening = [...code.matchAll(DEFAULT_DATABASE)].at(-1);
  const rest = opening ? code.slice(opening.index + opening[0].length) : "";

  return rest.replace(INNER_DICTIONARY, ":").replace(INNER_DICTIONARY, ":").split("}", 1)[0] ?? "";
}

/** Django's default database, as the `DB_*` variables that would describe it. */
export function readDjangoDatabase(
  root: string,
  variables: Variables,
): { source: string; variables: Variables } {
  const module =
    variables.DJANGO_SETTINGS_MODULE ?? SETTINGS_MODULE.exec(textAt(join(root, "manage.py")))?.[1];
  const source = `${module?.replaceAll(".", "/")}.py`;
  const code = textAt(join(root, source)).replace(/^\s*#.*/gm, "");
  const block = defaultBlockOf(code);

  const parts = [...block.replace(/, *(?=["'][A-Z]+["']:)/g, "\n").matchAll(ENTRY)].map(
    ([, key, value = ""]) => [`DB_${key}`, evaluate(value, variables)],
  );

  // A URL usually outranks the parts.
  const isUsable =
    !("DATABASE_URL" in variables) && parts.every(([, value]) => value !== undefined);

  return { source, variables: isUsable ? Object.fromEntries(parts) : {} };
}
