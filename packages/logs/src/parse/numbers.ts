const NUMBER =
  /(?<![A-Za-z\d])(?:[A-Za-z]*\d[A-Za-z\d]*|[A-Fa-f]{6,})(?![A-Za-z\d])(?<!Error|Exception)/g;

/** Replaces each hex id and each word with a digit, unless it names an error class. */
export function withoutNumbers(message: string): string {
  return message.replace(NUMBER, "0");
}
