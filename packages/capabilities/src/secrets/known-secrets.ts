import { unescape as decodePercents } from "node:querystring";
import { eachMatch, escapeRegex, type Rule } from "./rule.js";
import { URL_PASSWORD } from "./urls.js";
import { isPlaceholder, looksRandom } from "./values.js";

/** Hiding anything shorter would shred ordinary text, and its gaps would spell the secret. */
const MIN_CONFIGURED_LENGTH = 4;
const MIN_GUESSED_LENGTH = 6;
const MIN_LINE_LENGTH = 16;

const PREFIX_LENGTH = 16;

const SECRET_NAME =
  /PASS(?:WORD|WD|PHRASE)|SECRET|CREDENTIAL|WEBHOOK|(?:KEY|TOKEN|SALT)(?:_|$)|(?:^|_)(?:PASS|PWD?|AUTH|DSN|KEYS)$/i;

/** A setting about a secret, such as `TOKEN_TTL`, or a value that is published on purpose. */
const HARMLESS_NAME =
  /_(?:PATH|FILE|DIR|NAME|HOST|PORT|TTL|TIMEOUT|EXPIRY|LIFETIME|LENGTH|PREFIX|HEADER|DRIVER|TYPE|ALGORITHM|ENABLED|MODEL|BUCKET|REGION|SHA|COMMIT|VERSION|RELEASE)$|PUBLISHABLE|PUBLIC_KEY$/i;

/** Stock development passwords, which are also everyday words in code and logs. */
const STOCK_VALUE =
  /^(?:password|secret|postgres|mysql|mariadb|laravel|homestead|example|default|changeme|testing|development|production)$/i;

function isWorthHiding(value: string): boolean {
  return value.length >= MIN_GUESSED_LENGTH && !isPlaceholder(value) && !STOCK_VALUE.test(value);
}

function passwordsIn(value: string): string[] {
  const passwords: string[] = [];

  eachMatch(URL_PASSWORD, value, ({ 1: password = "" }) => {
    passwords.push(password, decodePercents(password));
  });

  return passwords.filter(isWorthHiding);
}

function isSecretSetting(name: string, value: string): boolean {
  if (HARMLESS_NAME.test(name) || !isWorthHiding(value)) {
    return false;
  }

  if (/^\w+:\/\//.test(value)) {
    return /WEBHOOK|SECRET/i.test(name) || /^\w+:\/\/\w{16,}@/.test(value);
  }

  return SECRET_NAME.test(name) || (looksRandom(value) && !/^\/|_ID$/i.test(`${value} ${name}`));
}

/** As it is, in a URL, in a form, and in JSON with and without escaped slashes. */
function spellingsOf(secret: string): string[] {
  const inJson = JSON.stringify(secret).slice(1, -1);
  const inForm = new URLSearchParams({ "": secret }).toString().slice(1);
  const inUrl = encodeURIComponent(Buffer.from(secret).toString());
  const lines = secret.split(/\r?\n/);
  const plain =
    lines.length > 1
      ? lines.filter((line) => line.length >= MIN_LINE_LENGTH && !line.startsWith("-----"))
      : lines;

  return [...plain, inUrl, inForm, inJson, inJson.replaceAll("/", "\\/")];
}

/** Every spelling of every secret that is known by value. None holds a line break. */
export function listKnownSecrets(
  secrets: readonly string[],
  env: Readonly<Record<string, string>>,
): string[] {
  const configured = secrets
    .map((secret) => secret.trim())
    .filter((secret) => secret.length >= MIN_CONFIGURED_LENGTH);
  const guessed = Object.entries(env)
    .filter(([name, value]) => isSecretSetting(name, value))
    .map(([, value]) => value.trim());
  const passwords = [...secrets, ...Object.values(env)].flatMap(passwordsIn);

  return [...new Set([...configured, ...guessed, ...passwords].flatMap(spellingsOf))].filter(
    Boolean,
  );
}

/** One pass finds where any of the secrets may start, however many there are. */
export function knownSecretsRule(secrets: readonly string[]): Rule {
  const prefixes = secrets.map((secret) => [...secret].slice(0, PREFIX_LENGTH).join(""));
  const clue = [...new Set(prefixes)].map(escapeRegex).join("|");
  const anyPrefix = new RegExp(clue, "g");

  return {
    clue,
    find(text, found) {
      eachMatch(anyPrefix, text, ({ index }) => {
        for (const secret of secrets) {
          if (text.startsWith(secret, index)) {
            found.push([index, index + secret.length]);
          }
        }

        // Secrets may overlap.
        anyPrefix.lastIndex = index + 1;
      });
    },
  };
}
