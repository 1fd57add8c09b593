/** What is wrong with a simulated site during one step. */
export interface Trouble {
  /** Multiplies the traffic, of all routes or of one. */
  traffic?(route: string): number;
  slowdown?(route: string): number;
  /** A status that replaces the ordinary one, with its chance. */
  status?(route: string): [status: number, chance: number] | undefined;
  /** A part of the text of lines that are no longer logged. */
  silenced?: string;
  /** Lines of the application's log, and how many come in a minute. */
  lines?: [line: string, perMinute: number];
  guesses?: "fail" | "succeed";
  diskPerHour?: number;
  memoryPerHour?: number;
}

export interface Fault extends Trouble {
  name: string;
  /** The keys of the findings that would tell of it. */
  keys: RegExp;
  /** It changes fewer than three events an hour on a tiny site, so nothing could show it there. */
  needsTraffic?: boolean;
}

export const HABITUAL_ERROR = "ERROR mail: SMTP connection dropped while sending receipt";

const SEARCH = "GET /search";
const CART = "GET /cart";

export const FAULTS: readonly Fault[] = [
  { name: "every page is 8 times slower", keys: /^slow:/, slowdown: () => 8 },
  { name: "a 10-minute job stops", keys: /^stopped:/, silenced: "invoices" },
  { name: "one request in 5 fails", keys: /^(failing|log):/, status: () => [502, 0.2] },
  { name: "traffic stops", keys: /^(traffic|unused|stopped):/, traffic: () => 0 },
  { name: "the disk fills", keys: /^filling:disk/, diskPerHour: 9 },
  { name: "one route is slow", keys: /^slow:/, slowdown: (route) => (route === SEARCH ? 15 : 1) },
  { name: "a known error surges", keys: /^(surge|log):/, lines: [HABITUAL_ERROR, 4] },
  { name: "half of all requests are throttled", keys: /^throttled:/, status: () => [429, 0.5] },
  { name: "orders end", keys: /^stopped:/, silenced: "order", needsTraffic: true },
  {
    name: "a new warning persists",
    keys: /^warning:/,
    lines: ["WARNING cache: pool is exhausted, falling back to the database", 1],
  },
  {
    name: "one route gives 404",
    keys: /^gone:/,
    status: (route) => (route === SEARCH ? [404, 1] : undefined),
  },
  { name: "a password is guessed at", keys: /^logins:/, guesses: "fail" },
  { name: "memory leaks", keys: /^filling:memory/, memoryPerHour: 15 },
  {
    name: "one route fails",
    keys: /^(failing|log):/,
    status: (route) => (route === CART ? [500, 0.7] : undefined),
  },
  {
    name: "one route is no longer asked for",
    keys: /^unused:/,
    traffic: (route) => (route === CART ? 0 : 1),
    needsTraffic: true,
  },
  { name: "an hourly job stops", keys: /^stopped:/, silenced: "sitemap" },
  { name: "a password is guessed", keys: /^logins:/, guesses: "succeed" },
];
