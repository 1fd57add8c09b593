import { type Random, seededRandom } from "@watch/testing/random";
import { HABITUAL_ERROR, type Trouble } from "./faults.js";

export const MINUTE_MS = 60_000;
export const STEP_MS = 5 * MINUTE_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export interface Profile {
  name: string;
  /** Requests in a minute at the busiest hour, and the shares of that at night and on weekends. */
  peak: number;
  night: number;
  weekend: number;
}

export const PROFILES: readonly Profile[] = [
  { name: "busy", peak: 30, night: 0.15, weekend: 0.8 },
  { name: "tiny", peak: 1.5, night: 0.03, weekend: 1 },
  { name: "weekly", peak: 20, night: 0.02, weekend: 0.06 },
];

const ROUTES: [route: string, share: number, medianMs: number][] = [
  ["GET /", 0.2, 45],
  ["GET /products/:id", 0.3, 80],
  ["GET /search", 0.22, 150],
  ["GET /cart", 0.17, 60],
  ["POST /checkout", 0.06, 320],
  ["POST /login", 0.05, 210],
];

const SCANNED = ["/wp-login.php", "/.env", "/admin/config.php", "/.git/HEAD", "/cgi-bin/luci"];

type Entry = [at: number, line: string];

/** A shop behind nginx, with the harmless habits of a real one. */
export class Site {
  diskPercent = 55;
  memoryPercent = 50;

  readonly #random: Random;
  #access: Entry[] = [];
  #application: Entry[] = [];
  #at = 0;
  #trouble: Trouble = {};
  #mood = 0;
  #scannerSteps = 0;
  #leaked = { disk: 0, memory: 0 };

  constructor(
    private readonly profile: Profile,
    seed: number,
  ) {
    this.#random = seededRandom(seed);
  }

  /** Gives what each log gains in the five minutes from `at`. */
  step(at: number, trouble: Trouble = {}): { access: string; application: string } {
    [this.#at, this.#trouble, this.#access, this.#application] = [at, trouble, [], []];

    this.#visitors();
    this.#strangers();
    this.#chores();
    this.#host();

    const text = (entries: Entry[]): string =>
      entries
        .sort(([left], [right]) => left - right)
        .map(([, line]) => `${line}\n`)
        .join("");

    return { access: text(this.#access), application: text(this.#application) };
  }

  #normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.#random())) * Math.cos(2 * Math.PI * this.#random());
  }

  /** The times of events that come by chance, so many a minute. */
  *#arrivals(perMinute: number): Generator<number> {
    const gap = (): number => (-Math.log(1 - this.#random()) * MINUTE_MS) / perMinute;

    for (let offset = gap(); offset < STEP_MS; offset += gap()) {
      yield this.#at + offset;
    }
  }

  #isBetween(fromHour: number, toHour: number): boolean {
    const hour = (this.#at % DAY_MS) / HOUR_MS;

    return hour >= fromHour && hour < toHour;
  }

  #request(at: number, route: string, status: number, ms: number, client: string): void {
    const [, day, month, year, time] = new Date(at).toUTCString().split(" ");
    const path = route.replace(":id", String(Math.floor(this.#random() * 5000)));

    this.#access.push([
      at,
      `${client} - - [${day}/${month}/${year}:${time} +0000] "${path} HTTP/1.1" ${status} 512 "-" "Mozilla/5.0" rt=${(ms / 1000).toFixed(3)}`,
    ]);
  }

  #log(at: number, line: string): void {
    if (!this.#trouble.silenced || !line.includes(this.#trouble.silenced)) {
      this.#application.push([at, `${new Date(at).toISOString()} ${line}`]);
    }
  }

  #perMinute(): number {
    const { peak, night, weekend } = this.profile;
    const daylight = Math.max(0, Math.sin((((this.#at % DAY_MS) / HOUR_MS - 5) * Math.PI) / 18));

    // Busier and quieter spells last for hours.
    this.#mood = 0.97 * this.#mood + 0.05 * this.#normal();

    const isWeekend = new Date(this.#at).getUTCDay() % 6 === 0;

    return (
      peak * (night + (1 - night) * daylight) * (isWeekend ? weekend : 1) * Math.exp(this.#mood)
    );
  }

  #statusOf(route: string): number {
    const [status, chance] = this.#trouble.status?.(route) ?? [0, 0];

    if (this.#random() < chance) {
      return status;
    }

    if (route === "POST /login") {
      return this.#random() < 0.15 ? 401 : 302;
    }

    return this.#random() < 0.002 ? 500 : 200;
  }

  #visitors(): void {
    const { traffic, slowdown, lines } = this.#trouble;
    const perMinute = this.#perMinute();
    const backup = this.#isBetween(2, 2.6) ? 2.5 : 1;
    const blip = this.#random() < 0.005 ? 6 : 1;

    for (const [route, share, medianMs] of ROUTES) {
      for (const at of this.#arrivals(perMinute * share * (traffic?.(route) ?? 1))) {
        const ms = medianMs * Math.exp(0.5 * this.#normal()) * backup * blip;
        const status = this.#statusOf(route);
        const client = `198.51.100.${Math.floor(this.#random() * 250)}`;

        this.#request(at, route, status, ms * (slowdown?.(route) ?? 1), client);

        if (route === "POST /checkout" && status === 200) {
          this.#log(at, `INFO shop: order ${Math.floor(at / 1000) % 1e6} confirmed`);
        }
      }
    }

    const habits: [string, number][] = [
      [HABITUAL_ERROR, 0.01 + perMinute / 500],
      ["WARNING shop: the legacy price field is deprecated", perMinute / 100],
    ];

    for (const [line, rate] of lines ? [...habits, lines] : habits) {
      for (const at of this.#arrivals(rate)) {
        this.#log(at, line);
      }
    }
  }

  #strangers(): void {
    const { guesses, traffic } = this.#trouble;

    this.#scannerSteps = this.#random() < 0.01 ? 1 + this.#random() * 8 : this.#scannerSteps - 1;

    for (const at of this.#arrivals(this.#scannerSteps > 0 ? 15 * (traffic?.("") ?? 1) : 0)) {
      const path =
        SCANNED[Math.floor(this.#random() * 10)] ?? `/${this.#random().toString(36).slice(2)}.php`;

      this.#request(at, `GET ${path}`, 404, 2, "203.0.113.9");
      this.#log(at, `WARNING web: Not Found: ${path}`);
    }

    for (const at of this.#arrivals(guesses ? 4 : 0)) {
      const hasEntered = guesses === "succeed" && this.#random() < 0.02;
      const client = guesses === "succeed" ? "203.0.113.66" : "203.0.113.77";

      this.#request(at, "POST /login", hasEntered ? 302 : 401, 200, client);
    }
  }

  #chores(): void {
    const jobs: [string, number][] = [
      ["INFO invoices: run finished", 10 * MINUTE_MS],
      ["INFO sitemap: rebuilt", HOUR_MS],
      ["INFO cleanup: expired sessions removed", DAY_MS],
    ];

    for (const [line, periodMs] of jobs) {
      if (this.#at % periodMs === 0) {
        this.#log(this.#at + 2000 + this.#random() * 8000, line);
      }
    }

    for (const at of this.#arrivals(this.#isBetween(3.5, 4) ? 5 : 0)) {
      this.#request(at, "GET /export/:id", 200, 8000 * Math.exp(0.3 * this.#normal()), "10.0.0.5");
      this.#log(at, "INFO export: wrote a page");
    }
  }

  /** A backup fills the disk for 40 minutes each night. What a fault took is freed when it ends. */
  #host(): void {
    const { diskPerHour, memoryPerHour } = this.#trouble;
    const { disk, memory } = this.#leaked;
    const hour = (this.#at % DAY_MS) / HOUR_MS;
    const backup = this.#isBetween(2, 5) ? Math.min(6, 9 * (hour - 2)) : 0;

    this.#leaked = {
      disk: diskPerHour ? disk + diskPerHour / 12 : 0,
      memory: memoryPerHour ? memory + memoryPerHour / 12 : 0,
    };

    this.diskPercent = 55 + hour / 24 + backup + this.#leaked.disk;
    this.memoryPercent = 50 + 10 * this.#mood + 0.4 * this.#normal() + this.#leaked.memory;
  }
}
