import { nameOf, type Route, type Routes } from "../group/routes.js";
import type { Tally } from "../group/tally.js";
import type { Entry } from "../parse/entry-joiner.js";
import type { LineParser } from "../parse/line-parser.js";
import { type LoginCounts, LoginTable } from "./login-counts.js";
import { type Login, loginInRequest, loginInText, loginOutcomeOf } from "./logins.js";
import type { RouteCounts } from "./merge-logs.js";
import { RouteTable } from "./route-counts.js";

const BUCKET_MS = 300_000;
const MAX_AGE_MS = 15 * 86_400_000;
const MAX_KINDS = 2000;
const MAX_FAILED_CLIENTS = 10_000;

/** Watch's own requests go on when every visitor is gone, so they are not traffic. */
const OWN_USER_AGENT = '"watchd"';

export interface KindCounts {
  count: number;
  /** Epoch milliseconds. */
  first: number;
  last: number;
}

/** What was logged in five minutes. */
export interface Bucket {
  /** Its start, in epoch milliseconds. */
  at: number;
  /** By the key of each group, access lines left out. */
  kinds: Record<string, KindCounts>;
  /** By method and route, as `GET /items/:id`. Watch's own requests are left out. */
  routes: Record<string, RouteCounts>;
  /** By the client's address. */
  logins: Record<string, LoginCounts>;
  /** There were more kinds than it holds, so that one is absent proves nothing. */
  is_capped?: true;
}

interface OpenBucket {
  kinds: Map<Tally, KindCounts>;
  routes: RouteTable;
  logins: LoginTable;
  isCapped: boolean;
}

function addTo(counts: KindCounts, count: number, first: number, last: number): void {
  counts.count += count;
  counts.first = Math.min(counts.first, first);
  counts.last = Math.max(counts.last, last);
}

function byKey(kinds: OpenBucket["kinds"]): Bucket["kinds"] {
  const merged: Bucket["kinds"] = {};

  for (const [{ key }, counts] of kinds) {
    const same = merged[key];

    if (same) {
      addTo(same, counts.count, counts.first, counts.last);
    } else {
      merged[key] = counts;
    }
  }

  return merged;
}

/** Counts entries by their own time. One without a time, or from the future, counts now. */
export class Buckets {
  readonly #byNumber = new Map<number, OpenBucket>();
  readonly #loginOutcomes = new Map<Tally, Login["outcome"] | undefined>();
  readonly #firstFailures = new Map<string, number>();

  constructor(
    private readonly parser: LineParser,
    private readonly now: number,
  ) {}

  add(entry: Entry, tally: Tally, route: Route | undefined): void {
    const time = Math.min(entry.time ?? this.now, this.now);

    if (time < this.now - MAX_AGE_MS) {
      return;
    }

    const bucket = this.#bucketAt(Math.floor(time / BUCKET_MS));
    const { request } = entry.head;
    const login = route && request ? loginInRequest(request, route) : this.#loginIn(entry, tally);

    if (route && request && !entry.raw.includes(OWN_USER_AGENT)) {
      bucket.routes.add(tally.path, route, request);
    }

    if (!tally.request) {
      this.#countKind(bucket, tally, entry.count, time);
    }

    if (login) {
      this.#countLogin(bucket, login, entry.count, time);
    }
  }

  /** Oldest first. The groups must have been settled, since that gives each its final key. */
  finish(routes: Routes): Bucket[] {
    const names = new Map<Route, string>();

    function settledNameOf(route: Route): string {
      const name = names.get(route) ?? nameOf(routes.settle(route));

      names.set(route, name);

      return name;
    }

    return [...this.#byNumber]
      .sort(([left], [right]) => left - right)
      .map(([number, bucket]) => ({
        at: number * BUCKET_MS,
        kinds: byKey(bucket.kinds),
        routes: bucket.routes.byName(settledNameOf),
        logins: bucket.logins.byClient(),
        ...(bucket.isCapped && { is_capped: true as const }),
      }));
  }

  #bucketAt(number: number): OpenBucket {
    let bucket = this.#byNumber.get(number);

    if (!bucket) {
      bucket = {
        kinds: new Map(),
        routes: new RouteTable(),
        logins: new LoginTable(),
        isCapped: false,
      };
      this.#byNumber.set(number, bucket);
    }

    return bucket;
  }

  #countKind(bucket: OpenBucket, tally: Tally, count: number, time: number): void {
    const counts = bucket.kinds.get(tally);

    if (counts) {
      addTo(counts, count, time, time);
    } else if (bucket.kinds.size < MAX_KINDS) {
      bucket.kinds.set(tally, { count, first: time, last: time });
    } else {
      bucket.isCapped = true;
    }
  }

  #loginIn({ head, raw }: Entry, tally: Tally): Login | undefined {
    if (!this.#loginOutcomes.has(tally)) {
      this.#loginOutcomes.set(tally, loginOutcomeOf(head));
    }

    const outcome = this.#loginOutcomes.get(tally);

    return outcome && loginInText(outcome, head, this.parser.textOf(raw));
  }

  #countLogin(bucket: OpenBucket, login: Login, count: number, time: number): void {
    const id = `${login.seenIn} ${login.client}`;
    const firstFailure = this.#firstFailures.get(id);

    if (login.outcome === "failed" && this.#firstFailures.size < MAX_FAILED_CLIENTS) {
      this.#firstFailures.set(id, Math.min(firstFailure ?? time, time));
    }

    bucket.logins.add(login, count, firstFailure !== undefined && firstFailure <= time);
  }
}
