import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

// The memory section of the pinned wasmoon build, as shipped (starts at 16 MB) and as used (2 MB).
const SHIPPED_MEMORY = Buffer.from("050701018002808002", "hex");
const SMALL_MEMORY = Buffer.from("05070101a000808002", "hex");

let compiled: WebAssembly.Module | undefined;

/** Lua's WebAssembly. One module serves every worker, so its optimised code outlives a kill. */
export function luaModule(): WebAssembly.Module {
  compiled ??= compile();

  return compiled;
}

function compile(): WebAssembly.Module {
  const bytes = readFileSync(createRequire(import.meta.url).resolve("wasmoon/dist/glue.wasm"));

  // V8 counts a memory's whole size as pressure, even untouched. At 16 MB for each script, its
  // full collections cost several times more than the scripts themselves.
  SMALL_MEMORY.copy(bytes, bytes.indexOf(SHIPPED_MEMORY));

  return new WebAssembly.Module(bytes);
}
