import { type Coverage, isStream, LogError, LogReader, type ReadRequest } from "@watch/logs";
import type { CallContext } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import { createLogAccess, type LogSurroundings, widenFolder } from "./log-access.js";
import { logMaskOf } from "./log-mask.js";

const EVERY_LOG = "**/*.log";

function noteOn({ files, unreadable }: Coverage, otherwise: string | false): { note?: string } {
  const isBlind = files.length === 0 && unreadable.length === 0;
  const note = isBlind
    ? "No log was read: no file matches. Find paths with glob or list_dir."
    : otherwise;

  return note ? { note } : {};
}

/** Reads the logs of one run, inside the read scope, and reports each look. */
export class GuardedReader {
  readonly #reader: LogReader;
  readonly #patternsRead = new Set<string>();

  constructor(private readonly surroundings: LogSurroundings) {
    const { logCursor: cursor, env, now } = surroundings;
    const mask = logMaskOf(surroundings);
    const access = createLogAccess(surroundings);

    this.#reader = new LogReader({ access, mask: (text) => mask.apply(text), cursor, env, now });
  }

  async groups(glob: string | string[], request: ReadRequest, context: CallContext) {
    const { has_overflowed, ...result } = await this.#look(glob, context, (patterns) =>
      this.#reader.read(patterns, { ...request, signal: context.signal }),
    );

    const overflow = "There were too many kinds of message, so some are counted in broader groups.";
    const { offset = 0 } = request;
    const truncated = has_overflowed || offset + result.groups.length < result.total;

    return { ...result, truncated, ...noteOn(result, has_overflowed && overflow) };
  }

  /** Without a `glob`, it looks in the logs that this run and earlier ones have read. */
  async entries(
    key: string,
    glob: string | string[] | undefined,
    request: ReadRequest,
    context: CallContext,
  ) {
    const known = [...this.#reader.followed, ...this.#patternsRead].filter(this.#isAllowed);
    const asked = glob ?? (known.length > 0 ? known : EVERY_LOG);
    const { files, gaps, ...result } = await this.#look(asked, context, (patterns) =>
      this.#reader.entries(patterns, key, { ...request, rotated: true, signal: context.signal }),
    );

    const none = "No entry has this key. Take a key from logs, or give a longer since.";

    return { ...result, ...noteOn({ ...result, files, gaps }, result.total === 0 && none) };
  }

  /** A unit or a container lies in no folder, so only the owner's naming it opens it. */
  readonly #isAllowed = (pattern: string): boolean =>
    !isStream(pattern) || (this.surroundings.logSources ?? []).includes(pattern);

  async #look<Result extends Coverage>(
    glob: string | string[],
    { onLook }: CallContext,
    read: (patterns: string[]) => Promise<Result>,
  ): Promise<Result> {
    const { readRoot } = this.surroundings;
    const asked = [...new Set([glob].flat())];
    const refused = asked.find((pattern) => !this.#isAllowed(pattern));

    if (refused) {
      throw new CapabilityError(
        "denied",
        `${refused} is not among the logs that may be read. Only the owner can add it, in logs.`,
      );
    }

    const patterns = await Promise.all(asked.map((pattern) => widenFolder(readRoot, pattern)));

    const result = await read(patterns).catch((error: unknown) => {
      if (error instanceof LogError && error.code === "unreadable") {
        onLook({ source: asked.join(", "), failure: error.message });
      }

      throw error instanceof LogError ? new CapabilityError(error.code, error.message) : error;
    });

    // A binary file that a pattern happens to match is no log, so it is no failed look.
    for (const { path, reason } of result.unreadable.filter(({ is_binary }) => !is_binary)) {
      onLook({ source: path, failure: reason });
    }

    for (const source of result.files) {
      onLook({ source });
    }

    for (const pattern of patterns) {
      this.#patternsRead.add(pattern);
    }

    return result;
  }
}
