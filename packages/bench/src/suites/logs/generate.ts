import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";

const FIRST_AT = Date.UTC(2026, 0, 1);

/** When the generated logs are read: a day after their first entry. */
export const READ_AT = FIRST_AT + 86_400_000;

const ENTRIES_PER_BLOCK = 1000;
const PAGES = ["cart", "checkout", "orders", "products", "search", "account"];

const TRACE = [
  "[stacktrace]",
  "#0 /srv/shop/app/Services/Payments.php(88): App\\Gateways\\Card->charge()",
  "#1 /srv/shop/app/Http/Controllers/CheckoutController.php(41): App\\Services\\Payments->take()",
  "#2 {main}",
  '"}',
].join("\n");

export const BURIED_ERROR = "Deadlock found when trying to get lock; try restarting transaction";

/** Writes entry number `index`, with its line break. */
export type Format = (index: number) => string;

function scramble(index: number): number {
  return Math.imul(index + 1, 0x9e3779b1) >>> 0;
}

function eventOf(index: number): [level: string, message: string] {
  const id = scramble(index);
  const request = `${id.toString(16)}-${scramble(id).toString(16)}`;
  const roll = (id >>> 8) % 100;

  if (index === 123_456) {
    return ["ERROR", BURIED_ERROR];
  }

  if (roll < 2) {
    return ["ERROR", `Payment ${id} failed for customer${id % 9973}@example.test: card declined`];
  }

  if (roll < 7) {
    return ["WARNING", `Slow query took ${id % 5000} ms on connection ${id % 40}`];
  }

  return roll < 30
    ? ["DEBUG", `Cache hit for product:${id % 100_000} after ${id % 9}.${id % 97} ms`]
    : [
        "INFO",
        `GET /${PAGES[id % PAGES.length]}/${id % 9999} answered in ${id % 800} ms, request ${request}`,
      ];
}

function timeOf(index: number): string {
  return new Date(FIRST_AT + index * 40).toISOString();
}

function lineOf(index: number, level: string, message: string): string {
  return `[${timeOf(index).slice(0, 19).replace("T", " ")}] production.${level}: ${message}\n`;
}

export const laravel: Format = (index) => {
  const [level, message] = eventOf(index);

  return lineOf(index, level, level === "ERROR" ? `${message}\n${TRACE}` : message);
};

export const jsonLines: Format = (index) => {
  const [level, msg] = eventOf(index);

  return `${JSON.stringify({ level: level.toLowerCase(), time: timeOf(index), pid: 412, msg })}\n`;
};

function wordFor(number: number): string {
  return [...String(number)].map((digit) => "ghjklmnpqr"[Number(digit)]).join("");
}

/** The worst case: no two messages are of one kind. */
export const allDistinct: Format = (index) =>
  lineOf(
    index,
    "ERROR",
    `Step ${wordFor(index)} of the nightly import stopped before its work was done`,
  );

function requestOf(id: number): string {
  const slug = `${wordFor(id % 997)}-${wordFor(id % 89)}`;

  return [
    `GET /products/${slug}`,
    `GET /products/${slug}?ref=${wordFor(id % 9973)}`,
    `GET /search?q=${wordFor(id)}&page=${id % 9}`,
    `GET /blog/${slug}-${wordFor(id % 13)}`,
    `GET /orders/${id % 99_991}`,
    `GET /${PAGES[id % PAGES.length]}`,
    "POST /checkout",
  ][(id >>> 4) % 7] as string;
}

/** nginx's combined format and the request's time, with varied slugs, queries and browsers. */
export const accessLines: Format = (index) => {
  const id = scramble(index);
  const [, day, month, year, clock] = new Date(FIRST_AT + index * 40).toUTCString().split(" ");
  const status = [500, 404, 404, 302][(id >>> 8) % 100] ?? 200;
  const browser = `Mozilla/5.0 (${wordFor(id % 53)}; rv:${id % 140}.0) Gecko/20100101 ${wordFor(id % 31)}/${id % 99}.0`;

  return `203.0.${id % 251}.${id % 241} - - [${day}/${month}/${year}:${clock} +0000] "${requestOf(id)} HTTP/1.1" ${status} ${id % 50_000} "-" "${browser}" ${((id % 900) / 1000).toFixed(3)}\n`;
};

function* blocksOf(format: Format, bytes: number): Generator<string> {
  for (let first = 0, written = 0; written < bytes; first += ENTRIES_PER_BLOCK) {
    const block = Array.from({ length: ENTRIES_PER_BLOCK }, (_, at) => format(first + at)).join("");

    written += block.length;
    yield block;
  }
}

export async function writeLog(path: string, format: Format, bytes: number): Promise<void> {
  await pipeline(blocksOf(format, bytes), createWriteStream(path));
}
