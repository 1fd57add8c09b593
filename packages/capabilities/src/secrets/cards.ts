import { eachMatch, type Rule } from "./rule.js";

/** In one piece or in the groups that are printed on a card, and no part of a longer number or id. */
const NUMBER =
  /\b[2-6]\d{3}(?:\d{9,15}|([ .+-])(?:\d{4}\1\d{4}\1\d{4}(?:\1\d{3})?|\d{6}\1\d{4,5}))(?!\w|[.-]\d)(?<!\w[.-]\d{13,19})/g;

/** The networks' first digits and lengths. Times and most ids have others. */
const ISSUED = /^(?:(?:[456]\d|2[2-7]|35)\d{14}|3[47]\d{13}|3[0689]\d{12}|4\d{12})$/;

/** Trace ids have 19 digits too, so these count only beside a word for a card. */
const LONG = /^[3-6]\d{16,18}$/;
const CARD_WORD = /card|\b(?:pan|cc)\b/i;

function passesLuhn(digits: string): boolean {
  const sum = [...digits].reverse().reduce((total, digit, index) => {
    const weighted = Number(digit) * (1 + (index % 2));

    return total + (weighted > 9 ? weighted - 9 : weighted);
  }, 0);

  return sum % 10 === 0;
}

export const CARD_RULE: Rule = {
  clue: "[2-6][0-9]{3}[ .+-]?[0-9]{4}[0-9 .+-]{5}",
  find(text, found) {
    eachMatch(NUMBER, text, ({ 0: written, 1: gap, index }) => {
      // Three digits after the groups may be the security code.
      const candidates = gap && written.length > 19 ? [written, written.slice(0, 19)] : [written];

      const isCard = candidates.some((candidate) => {
        const digits = candidate.replace(/\D/g, "");
        const isNamed = gap || CARD_WORD.test(text.slice(Math.max(0, index - 32), index));

        return (ISSUED.test(digits) || (isNamed && LONG.test(digits))) && passesLuhn(digits);
      });

      if (isCard) {
        found.push([index, index + written.length]);
      }
    });
  },
};
