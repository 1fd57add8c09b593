import { StoreError } from "@watch/store";
import type { WatchOptions } from "../contracts/watch.js";
import { messageOf } from "../contracts/watch-error.js";
import type { MessageContext } from "../messages/context.js";
import { createReporters } from "../messages/reporters.js";
import { openProject } from "../project/open-project.js";
import { fleetNameOf } from "../state/open-store.js";
import { DAY_MS, SECOND_MS } from "../util/clock.js";
import { inlineText } from "../util/markdown.js";
import { readMarker, removeMarker, writeMarker } from "./outage-marker.js";

/** A held lock or a dropped connection that passes sooner is not worth a message. */
const ANNOUNCE_AFTER_MS = 3 * SECOND_MS;
const RETRY_AFTER_MS = 30 * SECOND_MS;
const REMIND_AFTER_MS = DAY_MS;
const SEND_PATIENCE_MS = 30 * SECOND_MS;

const UNUSABLE = "The store cannot be used, so all work is paused.";

/** What it takes to speak without a store. */
interface Speaker extends Pick<MessageContext, "project" | "reporters"> {
  clock: { now(): number };
  emit?: MessageContext["emit"];
  closed?: AbortSignal;
}

/** The outbox lives in the store, so trouble with the store goes straight to the channels. */
export class StoreOutage {
  #announceAt: number | undefined;
  /** Stands in for the marker where none can be written. */
  #toldAt: number | undefined;
  #hasLookedForMarker = false;

  constructor(private readonly speaker: Speaker) {}

  get isUnderWay(): boolean {
    return this.#announceAt !== undefined;
  }

  /** For a loop that will try again: it is announced once it lasts. */
  async failed(error: unknown): Promise<void> {
    this.#announceAt ??= Date.now() + ANNOUNCE_AFTER_MS;

    if (Date.now() >= this.#announceAt) {
      this.#announceAt = Date.now() + RETRY_AFTER_MS;
      await this.announce(
        error instanceof StoreError ? UNUSABLE : "Scheduling keeps failing.",
        error,
      );
    }
  }

  /** At most once a day, however many processes meet the outage. */
  async announce(trouble: string, error: unknown): Promise<void> {
    const project = this.speaker.project();
    const now = this.speaker.clock.now();

    this.#toldAt ??= readMarker(project);

    const isDue = this.#toldAt === undefined || Math.abs(now - this.#toldAt) >= REMIND_AFTER_MS;

    if (isDue && (await this.#tell(`⚠️ ${trouble} ${messageOf(error)}`, true))) {
      this.#toldAt = now;
      writeMarker(project, now);
    }
  }

  /** Also ends an outage that an earlier process announced. */
  async recovered(): Promise<void> {
    const project = this.speaker.project();
    const toldAt = this.#toldAt ?? (this.#hasLookedForMarker ? undefined : readMarker(project));

    this.#announceAt = undefined;
    this.#toldAt = undefined;
    this.#hasLookedForMarker = true;

    if (toldAt !== undefined) {
      removeMarker(project);
      await this.#tell("✅ The trouble is over, and work has resumed.", false);
    }
  }

  /** Gives whether anyone who can be told was told. */
  async #tell(text: string, urgent: boolean): Promise<boolean> {
    const { speaker } = this;
    const project = speaker.project();
    const title = project.settings.store ? `Watch on ${fleetNameOf(project)}` : "Watch";
    const message = { title, markdown: inlineText(project.mask.apply(text)), urgent };
    const patience = AbortSignal.timeout(SEND_PATIENCE_MS);
    const signal = AbortSignal.any([patience, speaker.closed ?? patience]);

    speaker.emit?.({ type: "notice", text });

    const attempts = await Promise.allSettled(
      speaker.reporters().map(async (reporter) => reporter.send(message, { signal })),
    );

    return (
      attempts.length === 0 ||
      attempts.some(
        (attempt) => attempt.status === "fulfilled" && attempt.value?.status !== "failed",
      )
    );
  }
}

/** For a failure that ends the process, where nobody may be there to read it. Always rejects. */
export async function announceStoreFailure(speaker: Speaker, error: unknown): Promise<never> {
  if (error instanceof StoreError) {
    await new StoreOutage(speaker).announce(UNUSABLE, error);
  }

  throw error;
}

/** The same for a watch that did not open. Settings that do not load name no channel to tell. */
export async function announceOpenFailure(options: WatchOptions, error: unknown): Promise<never> {
  const functionNames = options.capabilities?.map(({ name }) => name);
  const project = openProject({ ...options, overrides: options.settings, functionNames }).read();

  const outage = new StoreOutage({
    project: () => project,
    reporters: () => options.reporters ?? createReporters(project.settings.reporting),
    clock: options.clock ?? Date,
  });

  await outage.announce(error instanceof StoreError ? UNUSABLE : "Watch cannot start.", error);

  throw error;
}
