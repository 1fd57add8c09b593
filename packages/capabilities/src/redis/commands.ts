import { createHash } from "node:crypto";
import { CapabilityError } from "../capability-error.js";
import { MASKED } from "../secrets/mask.js";
import { isOpaque } from "../secrets/values.js";

interface Command {
  usage: string;
  /** What the arguments must be, joined by spaces. Numbers are bounded, so that no command is slow. */
  accepts: RegExp;
  /** What is shown of the reply. Default: all of it. */
  show?(reply: unknown): unknown;
}

/** Tells one value from another, and shows neither. */
function fingerprint(value: unknown): string | null {
  return value ? createHash("sha256").update(String(value)).digest("hex").slice(0, 12) : null;
}

/** The name of a session's key is enough to take the session over. */
function hideIds(name: string): string {
  return name.replace(/[\w+/=-]{20,}/g, (part) => (isOpaque(part) ? MASKED : part));
}

const ON_A_KEY = ["TYPE", "EXISTS", "TTL", "STRLEN", "LLEN", "SCARD", "ZCARD", "HLEN", "XLEN"];

/** None changes anything, and none shows a stored value other than the names of queues and workers. */
const COMMANDS: Readonly<Record<string, Command>> = {
  PING: { usage: "", accepts: /^$/ },
  DBSIZE: { usage: "", accepts: /^$/ },
  INFO: { usage: "[section]", accepts: /^\w*$/ },
  ...Object.fromEntries(ON_A_KEY.map((name) => [name, { usage: "key", accepts: /./s }])),
  HEXISTS: { usage: "key field", accepts: /./s },
  ZCOUNT: { usage: "key min max", accepts: /./s },
  LINDEX: { usage: "key 0|-1", accepts: / (?:0|-1)$/, show: fingerprint },
  ZRANGE: { usage: "key 0 0", accepts: / 0 0$/, show: (reply) => fingerprint(String(reply)) },
  SRANDMEMBER: {
    usage: "key count, on a set of queues or processes, for up to 999",
    accepts: /^\S*(?:queues|processes|_kombu\.binding\.\S+) \d{1,3}$/,
  },
  SCAN: {
    usage: "cursor MATCH pattern COUNT n, with up to 2 stars, and n below 10000",
    accepts: /^\d+ MATCH \*?[\w.:{}-]*\*?[\w.:{}-]* COUNT \d{1,4}$/i,
    show(reply) {
      const [cursor, names] = reply as [string, string[]];

      return { cursor, names: names.map(hideIds) };
    },
  },
};

export const COMMAND_NAMES = Object.keys(COMMANDS);

/** Refuses a command that is not on the list. Gives what makes its reply fit to show. */
export function checkCommand([name = "", ...args]: readonly string[]): (reply: unknown) => unknown {
  const command = COMMANDS[name.toUpperCase()];

  if (!command) {
    throw new CapabilityError("denied", `redis runs only ${COMMAND_NAMES.join(", ")}.`);
  }

  if (!command.accepts.test(args.join(" "))) {
    throw new CapabilityError("bad_argument", `write ${`${name} ${command.usage}`.trim()}.`);
  }

  return command.show ?? ((reply) => reply);
}
