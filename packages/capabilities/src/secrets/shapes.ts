import { patternRule, type Rule } from "./rule.js";
import { isOpaque } from "./values.js";

/** Each token's fixed start, and what follows it. */
const TOKEN_SHAPES: readonly (readonly [prefix: RegExp, rest: RegExp])[] = [
  [/sk-/, /(?<=(?:^|[^A-Za-z]|\\[nrt]|\dm|%3D)sk-)(?=[\w-]{0,40}[\dA-Z])[\w-]{20,}/], // OpenAI, Anthropic, OpenRouter
  [/[sr]k_(?:live|test)_|whsec_/, /[A-Za-z0-9]{16,}/], // Stripe
  [/gh[pousr]_|github_pat_/, /(?=\w{0,20}[\dA-Z])\w{20,}/],
  [/glpat-/, /[\w-]{20,}/],
  [/xox[abeprs]-|xapp-/, /[\w-]{10,}/], // Slack
  [/AKIA|ASIA/, /[A-Z0-9]{16}(?![A-Z0-9])/], // AWS
  [/AIza|GOCSPX-|ya29\./, /[\w-]{24,}/], // Google
  [/SG\./, /[\w-]{20,30}\.[\w-]{30,}/], // SendGrid
  [/npm_|hf_|gsk_|xai-|shpat_|do[or]_v1_|dop_v1_/, /[A-Za-z0-9]{30,}/],
  [/pypi-AgE|AGE-SECRET-KEY-/, /[\w-]{30,}/],
  [/base64:/, /[A-Za-z0-9+/]{22,}={0,2}/], // Laravel's APP_KEY
];

const tokens = patternRule(
  TOKEN_SHAPES.map(([prefix]) => prefix.source).join("|"),
  new RegExp(
    TOKEN_SHAPES.map(([prefix, rest]) => `(?:${prefix.source})${rest.source}`).join("|"),
    "g",
  ),
);

const jsonWebTokens = patternRule("eyJ", /eyJ[\w.-]{20,}[\w-]/g, (token) =>
  /\.[\w-]{2,}\./.test(token),
);

/** The bot's number, before the colon, is public. */
const telegramTokens = patternRule("(?::|%3A)AA", /(?::|%3A)(AA(?<=\d\d(?::|%3A)AA)[\w-]{30,})/g);

const telegramPaths = patternRule("/bot[0-9]", /\/bot\d{1,16}(?::|%3A)([\w-]{6,})/g);

const webhookUrls = patternRule(
  String.raw`hooks\.slack\.com|/api/webhooks/`,
  /(?:hooks\.slack\.com\/[a-z]{1,12}\/|\/api\/webhooks\/\d{15,22}\/)([\w/-]{20,})/g,
);

const bearerTokens = patternRule(
  "[Bb]earer ",
  /[Bb]earer (?![a-z_]+=\w)([\w.~+/-]{8,}=*)/g,
  (value) => /[\d=]|[a-z][A-Z]{2}/.test(value) || value.length >= 24,
);

/** "Basic" is an everyday word too, so what follows must be an encoded `user:password`, or random. */
const basicCredentials = patternRule(
  "Basic ",
  /Basic ([\w.~+/-]{8,}=*)/g,
  (value) =>
    /^(?=.*:)[ -ÿ]+$/.test(Buffer.from(value, "base64").toString("latin1")) || isOpaque(value),
);

/** bcrypt, Argon2, crypt(3), Django and PostgreSQL. A stolen hash can be guessed at leisure. */
const passwordHashes = patternRule(
  String.raw`\$(?:2[aby]|argon2|[56y]\$)|(?:_sha|SHA-)256\$`,
  /\$(?:(?:2[aby]|argon2id?|[56y])\$|(?<=(?:pbkdf2_sha|SCRAM-SHA-)256\$))([\w$./+=,:]{30,})/g,
);

export const SHAPE_RULES: readonly Rule[] = [
  tokens,
  jsonWebTokens,
  telegramTokens,
  telegramPaths,
  webhookUrls,
  bearerTokens,
  basicCredentials,
  passwordHashes,
];
