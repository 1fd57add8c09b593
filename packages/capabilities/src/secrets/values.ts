/** Stands for a secret without being one: `${NAME}`, `{{ name }}`, `%s`, `<token>`, `***`. */
const REFERENCE =
  /^(?:\$[A-Za-z_]+|[$#]?\{.*\}|\$\(.*\)|%(?:s|\(\w+\)s|.*%)|<.*>|\[[A-Za-z ]*\]|[*•xX.?]+)$/;

const KEYWORD =
  /^(?:null|nil|none|undefined|true|false|yes|no|on|off|str|string|text|bytes|any|unknown|number|int|bool|boolean|function|object|required|optional|nullable|hashed|encrypted|missing|invalid|expired|include|omit|same-origin)$/i;

export function isPlaceholder(value: string): boolean {
  return REFERENCE.test(value) || KEYWORD.test(value);
}

/** Long, unbroken, and switching between letters and digits as words and versions do not. */
export function looksRandom(value: string): boolean {
  if (value.length < 20 || !/^[\w+/=-]+$/.test(value)) {
    return false;
  }

  return (value.match(/[A-Za-z]\d/g)?.length ?? 0) >= 3;
}
