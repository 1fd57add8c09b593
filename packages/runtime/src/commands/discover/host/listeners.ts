import { readFileSync } from "node:fs";
import { attempt } from "./reading.js";

/** A socket that accepts connections: a TCP port, or a Unix socket's path. */
export type Listener = { inode: string } & (
  | { host: string; port: number; path?: never }
  | { path: string; port?: never }
);

const TCP_LISTEN = "0A";
const UNIX_ACCEPTS = "00010000";

function rowsOf(table: string): string[][] {
  const text = attempt(() => readFileSync(`/proc/net/${table}`, "utf8")) ?? "";

  return text.split("\n").map((line) => line.trim().split(/\s+/));
}

/** The kernel prints each group of four bytes backwards. Gives a host that a URL can name. */
function hostOf(hex: string): string {
  const bytes = Buffer.from(hex, "hex").swap32();

  if (bytes.every((byte) => byte === 0)) {
    return "127.0.0.1";
  }

  if (bytes.length === 4 || hex.startsWith("0000000000000000FFFF0000")) {
    return bytes.subarray(-4).join(".");
  }

  return new URL(`http://[${bytes.toString("hex").match(/..../g)?.join(":")}]`).hostname;
}

export function readListeners(): Listener[] {
  const tcp = [...rowsOf("tcp"), ...rowsOf("tcp6")]
    .filter((row) => row[3] === TCP_LISTEN)
    .map(([, address = "", , , , , , , , inode = ""]) => {
      const [host = "", port = ""] = address.split(":");

      return { inode, host: hostOf(host), port: Number.parseInt(port, 16) };
    });

  const unix = rowsOf("unix").flatMap(([, , , flags, , , inode = "", path]) =>
    flags === UNIX_ACCEPTS && path ? [{ inode, path }] : [],
  );

  return [...tcp, ...unix];
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|)$/.test(host);
}
