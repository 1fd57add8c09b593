import { type Command, InvalidArgumentError } from "commander";
import type { GlobalOptions, Session } from "./session.js";

/**
 * Makes a command's action. `work` gets a session, then commander's arguments and options.
 * The session brings the runtime and the layout libraries, so `--help` loads neither:
 * a command file may import only types from them.
 */
export function action<Args extends unknown[]>(
  work: (session: Session, ...args: Args) => Promise<void>,
): (this: Command, ...args: Args) => Promise<void> {
  return async function (...args) {
    const { Session } = await import("./session.js");
    const session = new Session(this.optsWithGlobals<GlobalOptions>());

    try {
      await work(session, ...args);
    } finally {
      await session.close();
    }
  };
}

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) {
    throw new InvalidArgumentError("Expected a whole number.");
  }

  return Number(text);
}
