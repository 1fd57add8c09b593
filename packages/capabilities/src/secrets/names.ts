/** A pattern for the words that may make a name a secret's, in any letter case. */
export const SECRET_WORDS =
  "pass|pw|secret|token|key|credential|salt|pepper|cookie|auth|sig|sess|sid|jwt|bearer|hmac|psk|access.code";

/**
 * How much a name says of its value.
 * - `password`: people choose these, so any text may be one.
 * - `token`: it is long, or has a digit.
 * - `hint`: a value is secret if a machine made it.
 * - `key`: seldom secret. The value has to be random from end to end.
 */
export type Kind = "authorization" | "cookie" | "password" | "token" | "hint" | "key";

const SECRET_KEY =
  "(?:api|app|secret|private|access|auth|signing|encryption|master|licen[cs]e|account|subscription|jwt|hmac)_?key";

/** Tried in order on a name in `snake_case`. */
const KINDS: readonly (readonly [RegExp, Kind | undefined])[] = [
  [/(?:authorization|_(?:signature|hmac)(?:_(?:sha)?\d{1,3})?)$/, "authorization"],
  [/cookie$/, "cookie"],
  [
    /(?:pass(?:word|wd|phrase|code)|(?:^|_|require|store|key|db|root|admin|smtp)pass|(?:^|_|root|bind|user)pwd?|masterauth)$/,
    "password",
  ],
  [/secret(?:_?key(?:_base)?)?$/, "password"],
  [new RegExp(`(?:token|credentials?|salt|pepper|phpsessid|jsessionid|${SECRET_KEY})$`), "token"],
  [/(?:key|pass|pwd|sess(?:ion)?_?id|session|(?:^|_)(?:sid|sig|signature))$/, "key"],
  [/_(?:id|uuid|sha|commit|digest|fingerprint|file|path|dir|name|class|url|uri|at)s?$/, undefined],
  [/(?:^|_)(?:o?auth|authentication|jwt|bearer|hmac|cookies|psk|(?:access|auth)_code)$/, "hint"],
  [new RegExp(`(?:password|secret|token|credential|${SECRET_KEY})s?(?:_|$)`), "hint"],
];

export function kindOf(name: string): Kind | undefined {
  // The shell's own, which holds a path.
  if (/^(?:OLD)?PWD$/.test(name)) {
    return "key";
  }

  if (name.endsWith("_AUTH")) {
    return "token";
  }

  const words = name
    .replace(/(?<=[a-z\d])(?=[A-Z])|[.-]/g, "_")
    .toLowerCase()
    .replace(
      /(?<=password|passwd|pwd|secret|token|key)_?(?:confirm(?:ation)?|again|repeat|\d)$/,
      "",
    );

  return KINDS.find(([pattern]) => pattern.test(words))?.[1];
}
