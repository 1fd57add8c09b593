import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createMask } from "../../src/index.js";
import { ORDINARY_LINES, SECRET_LINES } from "../support/secret-samples.js";

const mask = createMask();

const { privateKey } = generateKeyPairSync("rsa", {
  modulusLength: 1024,
  privateKeyEncoding: { type: "pkcs8", format: "pem" },
  publicKeyEncoding: { type: "spki", format: "pem" },
});
const keyLines = privateKey.trim().split("\n");
const keyBody = keyLines.slice(1, -1);

describe("secrets known by shape", () => {
  it.each(SECRET_LINES)("hides the secret in %s", (template, secret) => {
    expect(mask.apply(template.replace("§", () => secret))).toBe(template.replace("§", "[masked]"));
  });

  it.each(ORDINARY_LINES)("leaves alone %s", (line) => {
    expect(mask.apply(line)).toBe(line);
  });

  it.each([
    ["as saved", privateKey],
    ["with CRLF", privateKey.replaceAll("\n", "\r\n")],
    ["in JSON", JSON.stringify({ pem: privateKey })],
    ["indented in YAML", keyLines.map((line) => `    ${line}\n`).join("")],
    ["behind log prefixes", keyLines.map((line) => `10:00:01 web.1 | ${line}\n`).join("")],
    ["without its first line", keyLines.slice(1).join("\n")],
    ["without its end", keyLines.slice(0, -2).join("\n")],
    ["without either marker", keyLines.slice(2, -2).join("\n")],
  ])("hides a private key %s", (_, text) => {
    const masked = mask.apply(text);

    expect(keyBody.filter((line) => masked.includes(line))).toEqual([]);
    expect(masked.split("\n")).toHaveLength(text.split("\n").length);
  });

  it("keeps code that only mentions a key's markers", () => {
    const code = `if (text.startsWith("${keyLines[0]}")) {\n  parse(text, "${keyLines.at(-1)}");\n}`;

    expect(mask.apply(code)).toBe(code);
  });
});

describe("secrets known by value", () => {
  const secret = 'plum/otter "44&71';
  const known = createMask({ secrets: [secret, "", "a"] });

  it.each([
    secret,
    encodeURIComponent(secret),
    "plum%2Fotter+%2244%2671",
    'plum/otter \\"44&71',
    'plum\\/otter \\"44&71',
  ])("hides and detects %s", (spelling) => {
    expect(known.apply(`a ${spelling} b`)).toBe("a [masked] b");
    expect(known.holdsKnownSecret(`https://example.test/?q=${spelling}`)).toBe(true);
  });

  it("detects needless and broken URL encoding", () => {
    expect(known.holdsKnownSecret(`%zz${secret.replace("p", "%70")}`)).toBe(true);
    expect(known.holdsKnownSecret("https://example.test/?q=plum")).toBe(false);
  });

  it("hides the whole of secrets that overlap", () => {
    const overlapping = createMask({ secrets: ["plum-otter", "otter-4471"] });

    expect(overlapping.apply("<plum-otter-4471>")).toBe("<[masked]>");
  });

  it("takes only the secret-looking values of a .env", () => {
    const harmless = {
      APP_ENV: "production",
      APP_URL: "https://shop.example.test",
      DB_USERNAME: "shopkeeper",
      REDIS_PASSWORD: "null",
      SAIL_PASSWORD: "password",
      TOKEN_TTL: "3600000",
      MAX_TOKENS: "2048000",
      SSH_KEY_PATH: "/etc/shop/deploy",
      AUTH_GUARD: "session",
    };
    const fromEnv = createMask({
      env: {
        ...harmless,
        DB_PASSWORD: "plum-otter-4471",
        MAIL_PASS: "walnutheron",
        DATABASE_URL: "postgres://shop:fig%40lynx@db.example.test/shop",
        PARTNER: "q8Zr2LmX0vTn5KpW7yHd3",
      },
    });
    const harmlessText = Object.values(harmless).join(", ");

    expect(fromEnv.apply("plum-otter-4471 walnutheron fig@lynx q8Zr2LmX0vTn5KpW7yHd3")).toBe(
      "[masked] [masked] [masked] [masked]",
    );
    expect(fromEnv.apply(harmlessText)).toBe(harmlessText);
  });
});

describe("any text", () => {
  const fragments = fc.constantFrom(
    ...SECRET_LINES.map(([template, secret]) => template.replace("§", () => secret)),
    ...ORDINARY_LINES,
    ...keyLines,
    ...["\n", "\r\n", " ", '"', "'", "\\", "é"],
  );

  it("keeps its line breaks", () => {
    const breaksOf = (text) => text.match(/\r|\n/g);

    fc.assert(
      fc.property(fc.array(fragments), (parts) => {
        expect(breaksOf(mask.apply(parts.join("")))).toEqual(breaksOf(parts.join("")));
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  // A rule that took quadratic time would need minutes here, far past the test's timeout.
  it.each([
    ...["a", "eyJ", "sk-", "://a:", "key=a(", 'key:"', "\n ", `${keyLines[0]} `],
    ...[
      "token",
      "a:b@",
      "4242 ",
      "reset/",
      "\\",
      "(token) values (",
      "&quot;key&quot;:",
      "AUTH a ",
    ],
    ...["token=('", "Authorization:", "login('", " -p"].map((unit) => unit + "a".repeat(40)),
  ])("gets through a megabyte of %j", (unit) => {
    const text = `${unit.repeat(1e6 / unit.length)}\npassword=plum-otter-4471`;

    expect(mask.apply(text).slice(-18)).toBe("\npassword=[masked]");
  });
});
