import { Failure, messageOf, outOfMemory } from "../shared/failure.js";
import { CHUNK_NAME, type Job, type Outcome } from "../shared/protocol.js";
import { LuaStatus, type State } from "./c-api.js";
import { describeError, readMessage, scriptLocation } from "./errors.js";
import type { HostLink } from "./host-link.js";
import { loadText, openLibraries } from "./libraries.js";
import { Machine } from "./machine.js";
import { Natives } from "./natives.js";
import { pushValue } from "./push-value.js";
import { ValueReader } from "./value-reader.js";

/** Beside the Lua heap, the machine holds malloc's overhead, string buffers and the source. */
const MACHINE_BYTES_PER_HEAP_BYTE = 3;
const MACHINE_BASE_BYTES = 32 * 1024 * 1024;

/** The message handler stays at the bottom of the main stack. */
const HANDLER_INDEX = 1;

/** A Lua state for one script. It is dropped and never closed, so no finalizer runs afterwards. */
export class Vm {
  readonly #machine: Machine;
  readonly #natives: Natives;
  readonly #main: State;

  constructor(
    lua: WebAssembly.Module,
    private readonly host: HostLink,
  ) {
    this.#machine = new Machine(lua);
    this.#natives = new Natives(this.#machine);
    this.#main = this.#machine.c.lua_newstate(this.#natives.allocate, 0);

    this.#natives.push(this.#main, (L) => describeError(this.#machine, L));
    openLibraries(this.#machine, this.#main, this.#natives, host);
  }

  run(job: Job): Outcome {
    try {
      return { type: "returned", value: this.#timed(job) };
    } catch (error) {
      if (error instanceof Failure) {
        return { type: "failed", code: error.code, message: error.message };
      }

      // A trap or a native stack overflow. It harms only this instance.
      return { type: "failed", code: "limit", message: `The VM stopped: ${messageOf(error)}.` };
    }
  }

  #timed(job: Job): unknown {
    const { memoryBytes } = job.limits;

    this.#natives.allocator.setLimit(Math.floor(memoryBytes));
    this.#machine.maxBytes = memoryBytes * MACHINE_BYTES_PER_HEAP_BYTE + MACHINE_BASE_BYTES;
    this.host.begin(job.limits);

    try {
      return this.#evaluate(job);
    } finally {
      this.host.pause();
    }
  }

  #evaluate({ source, globals, limits }: Job): unknown {
    const machine = this.#machine;
    const { c } = machine;
    const L = this.#main;

    function check(status: number): void {
      if (status === LuaStatus.memory) {
        throw outOfMemory(limits);
      }

      if (status !== LuaStatus.ok) {
        throw new Failure("script", readMessage(machine, L));
      }
    }

    // The prelude's installer is on the stack, and takes the table that this builds.
    this.#natives.push(L, () => this.#pushGlobals(globals));
    check(c.lua_pcallk(L, 0, 1, 0, 0, 0));
    check(c.lua_pcallk(L, 1, 0, 0, 0, 0));

    check(loadText(machine, L, CHUNK_NAME, Buffer.from(source)));
    check(c.lua_pcallk(L, 0, 1, HANDLER_INDEX, 0, 0));

    return new ValueReader(machine, L, "The returned value").read(c.lua_gettop(L));
  }

  #pushGlobals(encoded: Uint8Array): number {
    pushValue(this.#machine, this.#main, encoded, (id) => {
      this.#natives.push(this.#main, (L) => this.#callHost(L, id));
    });

    return 1;
  }

  #callHost(L: State, id: number): number {
    const reply = this.host.call(id, this.#readArguments(L));

    if ("error" in reply) {
      this.#machine.raise(L, reply.error);
    }

    pushValue(this.#machine, L, reply.value);

    return 1;
  }

  /** An argument that cannot be copied is the caller's mistake, so Lua may catch it. */
  #readArguments(L: State): unknown[] {
    const reader = new ValueReader(this.#machine, L, "An argument");
    const length = this.#machine.c.lua_gettop(L);

    try {
      return Array.from({ length }, (_, offset) => reader.read(offset + 1));
    } catch (error) {
      if (!(error instanceof Failure)) {
        throw error;
      }

      this.#machine.c.lua_settop(L, 0);

      return this.#machine.raise(L, scriptLocation(this.#machine, L) + error.message);
    }
  }
}
