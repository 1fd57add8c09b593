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

const MIN_OPAQUE_LENGTH = 16;
const MIN_ODDITIES = 4;

/** What words and identifiers seldom do: a digit beside a letter, a stray capital, no vowels, a sign. */
const ODDITY =
  /[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z](?![a-z]{3}))|[A-Z](?=[A-Z][a-z])|[b-df-hj-np-tv-z](?=[b-df-hj-np-tv-z]{3})|[B-DF-HJ-NP-TV-Z](?=[B-DF-HJ-NP-TV-Z]{3})|[!#%^&*+]/g;

const URL_OR_NAME = /^\w+:\/\/|^(?=[a-z_]+$).*(?:password|token|secret|auth)/i;

/** Whether a word was made by a machine. Weaker than `looksRandom`, so it needs a telling place. */
export function isOpaque(word: string): boolean {
  return (
    word.length >= MIN_OPAQUE_LENGTH &&
    !URL_OR_NAME.test(word) &&
    (word.match(ODDITY)?.length ?? 0) >= MIN_ODDITIES
  );
}

/** What people type to meet a password rule: letters and a digit, with a capital or a sign. */
const CHOSEN_PASSWORD =
  /^(?=.*[a-z])(?=.*\d)(?=.*[A-Z!#$%^&*@])(?=[^_-]*$|.*[!#$%^&*@])[\w!#$%^&*@+?~-]{8,64}$/;

/** Whether a word reads as a password, whoever made it. It needs a telling place too. */
export function isCredential(word: string): boolean {
  return (isOpaque(word) && !word.includes(" ")) || CHOSEN_PASSWORD.test(word);
}

/** Past its first character, which may be a variable's sigil. */
export function holdsSign(word: string): boolean {
  return /.[!#$%^&*@]/.test(word);
}

/** For a place that may as well hold a name, such as `Auth0Client`. */
export function isSurelyCredential(word: string): boolean {
  return isOpaque(word) || (holdsSign(word) && isCredential(word));
}

export function holdsOpaqueWord(text: string): boolean {
  return text.length >= MIN_OPAQUE_LENGTH && text.split(" ").some(isOpaque);
}
