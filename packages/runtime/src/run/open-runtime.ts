import { setMaxListeners } from "node:events";
import { join, resolve } from "node:path";
import { allocate } from "@watch/allocator";
import type { Reporter } from "@watch/reporters";
import type { Sandbox } from "@watch/sandbox";
import type { Listener, WatchEvent } from "../contracts/events.js";
import type { WatchOptions } from "../contracts/watch.js";
import { WatchError } from "../contracts/watch-error.js";
import { createReporters } from "../messages/reporters.js";
import { followProject } from "../project/follow-project.js";
import type { Settings } from "../project/settings.js";
import { createAuditLog } from "../state/audit.js";
import { hostNameOf, openProjectStore, prepareStateDir } from "../state/open-store.js";
import { sleep } from "../util/clock.js";
import { maskDeeply } from "../util/masking.js";
import { isoTime } from "../util/text.js";
import type { Runtime } from "./runtime.js";

export interface OpenRuntime extends Runtime {
  listeners: Set<Listener>;
  /** Aborts `closed`, which interrupts whatever still runs. */
  interrupt(): void;
  dispose(): Promise<void>;
}

/** Makes one value for each distinct input, so that it lasts until the owner changes the setting. */
function perSetting<Input, Value>(
  create: (input: Input) => Value,
): { get(input: Input): Value; all(): Value[] } {
  const values = new Map<string, Value>();

  return {
    get(input) {
      const key = JSON.stringify(input);
      const value = values.get(key) ?? create(input);

      values.set(key, value);

      return value;
    },
    all: () => [...values.values()],
  };
}

/** A subscriber's failure, or a full disk under the audit log, must not end a run. */
function tell(listeners: Iterable<Listener>, event: WatchEvent): void {
  for (const listener of listeners) {
    try {
      listener(event);
    } catch (error) {
      process.emitWarning(error as Error);
    }
  }
}

/** Messages are stored under a reporter's name, so the second of two would never get any. */
function assertDistinctNames(reporters: readonly Reporter[]): void {
  const names = reporters.map(({ name }) => name);
  const repeated = names.find((name, index) => names.indexOf(name) < index);

  if (repeated !== undefined) {
    throw new WatchError("usage", `Two reporters are named "${repeated}". Give each its own name.`);
  }
}

export async function openRuntime(options: WatchOptions): Promise<OpenRuntime> {
  assertDistinctNames(options.reporters ?? []);

  const capabilities = options.capabilities ?? [];

  const files = followProject({
    dir: resolve(options.dir ?? "."),
    env: options.env ?? process.env,
    overrides: options.settings,
    functionNames: capabilities.map(({ name }) => name),
  });

  const { project } = files;

  prepareStateDir(project());

  const store = options.store ?? (await openProjectStore(project()));
  const closing = new AbortController();
  const listeners = new Set([options.audit ?? createAuditLog(join(project().stateDir, "logs"))]);
  const reporters = perSetting<Settings["reporting"], Reporter[]>(createReporters);

  const sandboxes = perSetting(async (limits: Settings["sandbox"]): Promise<Sandbox> => {
    const { createSandbox } = await import("@watch/sandbox");

    return createSandbox(limits);
  });

  const clock: Runtime["clock"] = {
    now: () => Math.floor(options.clock?.now() ?? Date.now()),
    sleep: (delayMs, signal) => options.clock?.sleep?.(delayMs, signal) ?? sleep(delayMs, signal),
  };

  setMaxListeners(0, closing.signal);

  const runtime: OpenRuntime = {
    ...files,
    store,
    clock,
    host: hostNameOf(project(), store),
    model: options.model,
    capabilities,
    allocate: options.allocator ?? allocate,
    reporters: () => options.reporters ?? reporters.get(project().settings.reporting),
    sandbox: () => sandboxes.get(project().settings.sandbox),
    closed: closing.signal,
    listeners,

    async tryProbe(agent, author) {
      return (await import("./new-check/try-probe.js")).tryProbe(runtime, agent, author);
    },

    emit(body, about) {
      const origin = {
        at: isoTime(clock.now()),
        run_id: about?.id ?? null,
        agent: about?.agent ?? null,
      };
      const event = { ...origin, ...maskDeeply(project().mask, body) };

      tell(listeners, event);

      return event;
    },

    interrupt: () => closing.abort(),

    async dispose() {
      await Promise.all(sandboxes.all().map(async (sandbox) => (await sandbox).close()));

      if (!options.store) {
        await store.close();
      }
    },
  };

  return runtime;
}
