import { literalsFrom } from "./literals.js";
import { eachMatch, patternRule, type Rule } from "./rule.js";
import { isCredential, isPlaceholder, isSurelyCredential } from "./values.js";

/** Between two arguments, in a shell or in a printed list. */
const GAP = `["',]{0,2} ?["']?`;

/** Programs, and the flag after which each takes a password. */
const PASSWORD_FLAGS: readonly (readonly [programs: string, flag: string])[] = [
  ["mysql|mariadb|7z", `p["']?`],
  ["sshpass|mongo| login", `p${GAP}`],
  ["redis-cli|valkey-cli", `a${GAP}`],
  ["sqlcmd|bcp|zip|mosquitto", `P${GAP}`],
  ["openssl", "[kK] "],
  ["ldap", `w${GAP}`],
  ["create secret", String.raw`-from-literal[= ]["']?[\w.-]{1,64}=["']?`],
  [
    "curl|smbclient|http|lftp",
    String.raw`(?:[a-zA-Z]{0,4}u|[Ua]|-(?:proxy-)?user=?)${GAP}[\w.@-]{0,64}[:%,]`,
  ],
];

const AFTER_FLAG = PASSWORD_FLAGS.map(
  ([programs, flag]) => String.raw`(?=${flag})(?<=(?:${programs})[^\n|;&]{0,200})${flag}`,
);

const commandLines = patternRule(
  `(?:${PASSWORD_FLAGS.map(([programs]) => programs).join("|")}).*-`,
  new RegExp(String.raw`-(?<=[ "']-)(?:${AFTER_FLAG.join("|")})([^\s"',-][^\s"']{2,255})`, "g"),
  // Docker publishes a port with the same flag.
  (value) => !isPlaceholder(value) && !/^[\d.]+:[\d:]+$/.test(value),
);

/** Commands that take a password by position, after a few other arguments. */
const SETS_PASSWORD = "htpasswd|mysqladmin|add_user|change_password|vault login|AUTH|SETUSER";

const positions = patternRule(
  SETS_PASSWORD,
  new RegExp(
    String.raw`(?<![A-Z])(?:${SETS_PASSWORD})(?:"? "?[\w./@-]{1,64}){0,3}?"? [">]?([\w+=.!#%-]{8,256})(?=["'\r\n]| [~+]|$)`,
    "g",
  ),
  isCredential,
);

const piped = patternRule(
  "chpasswd|password-stdin",
  /(?::|echo ["']?)([^\s"':]{3,256})(?=["']? ?\| ?(?:(?:sudo )?chpasswd|[^|\n]{0,200}--password-stdin))/g,
  (value) => !isPlaceholder(value),
);

/** A line of `.pgpass`, as a script writes it: host, port, database, user and password. */
const passwordFiles = patternRule(
  String.raw`:(?:[56]432|\*):`,
  /:(?:[56]432|\*):(?<!\barn:[\w:*-]{0,100})(?:[A-Za-z][\w-]{0,63}|\*):(?:[A-Za-z][\w.-]{0,63}|\*):([^\s"']{3,256})/g,
  (value) => !isPlaceholder(value),
);

/** These take a place, a user and a password, in that order. */
const CONNECTS = "PDO(?:->__construct)?|mysqli(?:_connect|->__construct)?|getConnection|Sequelize";
const LOGS_IN = "[Ll]ogin|[Aa]uthenticate";

/** These may take a secret, and may as well take a name. */
const MAY_TAKE_SECRET =
  "[Cc]onnect|Auth|attempt|sign|verify|crypt|Client|Credentials?|Stripe|Hmac|Fernet|cookieParser|create_(?:super)?user|jwt.(?:en|de)code";

const CALL = new RegExp(
  String.raw`\((?<=(?:(${CONNECTS})|(${LOGS_IN})|${MAY_TAKE_SECRET})\()`,
  "g",
);

/** Arguments by position, as stack traces print them. */
const calls: Rule = {
  clue: String.raw`(?:${CONNECTS}|${LOGS_IN}|${MAY_TAKE_SECRET})\(`,
  find(text, found) {
    eachMatch(CALL, text, ({ 1: isOrdered, 2: isLogin, index }) => {
      const isSecret = isOrdered || isLogin ? isCredential : isSurelyCredential;

      for (const [position, { value, span }] of literalsFrom(text, index).entries()) {
        const isPassword = isOrdered && position === 2 && /^[^A-Z]|[^A-Z_]/.test(value);

        if (isPassword ? !isPlaceholder(value) : /^[^\s/:;]+$/.test(value) && isSecret(value)) {
          found.push(span);
        }
      }
    });
  },
};

/** Passwords that only their place gives away: in a command line or a call. */
export const LOGIN_RULES: readonly Rule[] = [commandLines, positions, piped, passwordFiles, calls];
