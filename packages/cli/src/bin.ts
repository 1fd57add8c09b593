#!/usr/bin/env node
import { main } from "./main.js";

/** The reader has gone, as with `| head` or a closed terminal. The work carries on without it. */
const READER_GONE = ["EPIPE", "EIO"];

for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (!READER_GONE.includes(error.code ?? "")) {
      process.exitCode = 1;
    }
  });
}

// Never `process.exit()`, which cuts off what a pipe has not yet taken.
await main(process.argv.slice(2));
