import { LogError } from "../log-error.js";
import { reasonOf } from "../read/log-file.js";
import type { Scan } from "../scan.js";
import { readDocker } from "./docker.js";
import { readJournal } from "./journal.js";
import { MessageReader } from "./message-reader.js";
import type { Range, Stream, StreamReader } from "./stream.js";

const STREAMS: Record<string, Stream> = { journal: readJournal, docker: readDocker };
const SOURCE = /^(journal|docker):(\w[\w@.:\\*-]{0,250})$/;

const MAX_HISTORY_MESSAGES = 200_000;
const LOST_MESSAGES =
  "The journal no longer holds the entry at which the last run ended. Entries after it may be lost.";

interface Outcome {
  position: string | undefined;
  firstTime: number | undefined;
  count: number;
}

/** Whether the pattern names a unit's journal or a container's log, and not files. */
export function isStream(pattern: string): boolean {
  return /^(?:journal|docker):/.test(pattern);
}

/** Reads the logs that a service keeps. One run's window ends where it first looked. */
export class Streams {
  readonly #ends = new Map<string, string | undefined>();

  /** `starts` are the positions at which the previous run ended, by source. */
  constructor(
    private readonly starts: Readonly<Record<string, string>>,
    private readonly env: StreamReader["env"],
  ) {}

  /** Where the next run starts. */
  positions(): Record<string, string> {
    const moved = [...this.#ends].filter(([, position]) => position !== undefined);

    return { ...this.starts, ...(Object.fromEntries(moved) as Record<string, string>) };
  }

  /** A source that no run has read is read from `firstLookFrom`. */
  async readNew(source: string, firstLookFrom: number, scan: Scan): Promise<void> {
    const upTo = this.#ends.get(source);

    if (this.#ends.has(source) && !upTo) {
      scan.files.push(source);

      return;
    }

    const range = { after: this.starts[source], upTo, startTime: firstLookFrom };
    const { position } = await this.#read(source, range, scan);

    if (!upTo && (position || scan.files.includes(source))) {
      this.#ends.set(source, position);
    }
  }

  async readSince(source: string, startTime: number, scan: Scan): Promise<void> {
    await this.#read(source, { startTime }, scan);
  }

  /** Reads a fixed number of the newest messages. If that is not all, gives the time of the first. */
  async readHistory(source: string, startTime: number, scan: Scan): Promise<number | undefined> {
    const range = { startTime, maxMessages: MAX_HISTORY_MESSAGES };
    const { count, firstTime } = await this.#read(source, range, scan);

    return count >= MAX_HISTORY_MESSAGES ? firstTime : undefined;
  }

  async #read(source: string, range: Range, scan: Scan): Promise<Outcome> {
    const [, service = "", name = ""] = SOURCE.exec(source) ?? [];
    const stream = STREAMS[service];

    if (!stream) {
      throw new LogError("bad_argument", `${source} names no unit or container.`);
    }

    const { parser, signal } = scan;
    const take = scan.takerFor(source);
    const channels = new Map<string, MessageReader>();
    const outcome: Outcome = { position: undefined, firstTime: undefined, count: 0 };
    const startTime = range.after ? 0 : (range.startTime ?? 0);

    const reader: StreamReader = {
      env: this.env,
      signal,
      onGap: () => scan.gaps.push({ path: source, reason: LOST_MESSAGES }),
      onPosition(position) {
        outcome.position = position;
      },
      onMessage(message) {
        const channel =
          channels.get(message.channel) ?? new MessageReader(parser, take, !!range.after);

        if (message.time >= startTime) {
          channels.set(message.channel, channel);
          channel.add(message);
          outcome.firstTime ??= message.time;
          outcome.count += 1;
        }
      },
    };

    try {
      await stream(name, range, reader);
      scan.files.push(source);
    } catch (error) {
      signal.throwIfAborted();

      const reason = parser.clean(reasonOf(error)).replace(/\.$/, "");

      scan.unreadable.push({ path: source, reason: `${source} could not be read: ${reason}.` });
    }

    for (const channel of channels.values()) {
      channel.finish();
    }

    return outcome;
  }
}
