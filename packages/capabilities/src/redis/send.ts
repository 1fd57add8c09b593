import { readFileSync } from "node:fs";
import { createClient, ErrorReply, type RedisClientOptions } from "@redis/client";
import { untilAborted } from "../until-aborted.js";

/** What a server says to a connection that it will not serve, whatever the command. */
const TURNED_AWAY =
  /^(?:NOAUTH|WRONGPASS|DENIED|BUSY|LOADING|MASTERDOWN|ERR max number of clients)/;

type Address = Pick<RedisClientOptions, "socket" | "username" | "password" | "database">;

/** Takes the options that redis-py and Celery add to a URL. */
function readUrl(text: string): Address {
  const url = URL.parse(text);

  if (!url || !/^(?:rediss?|valkeys?|unix|redis\+socket):$/.test(url.protocol)) {
    throw new Error("its URL starts with none of redis://, rediss:// and unix://");
  }

  const option = (name: string): string => url.searchParams.get(name) ?? "";
  const isSocket = /unix|socket/.test(url.protocol);
  const tls = ["rediss:", "valkeys:"].includes(url.protocol) && {
    tls: true as const,
    servername: /[a-z]$/i.test(url.hostname) ? url.hostname : undefined,
    rejectUnauthorized: !/none$/i.test(option("ssl_cert_reqs")),
    ca: option("ssl_ca_certs") ? readFileSync(option("ssl_ca_certs")) : undefined,
  };

  return {
    socket: isSocket
      ? { path: decodeURIComponent(url.pathname), tls: false }
      : { host: url.hostname.replace(/^\[|\]$/g, ""), port: Number(url.port || 6379), ...tls },
    username: decodeURIComponent(url.username) || undefined,
    password: decodeURIComponent(url.password) || option("password") || undefined,
    database: Number(
      option("db") || option("virtual_host") || (isSocket ? 0 : url.pathname.slice(1)),
    ),
  };
}

/** Uses a connection of its own. A command that the server refuses gives an `Error` in its place. */
export async function send(
  url: string,
  database: number | undefined,
  commands: readonly string[][],
  signal: AbortSignal,
): Promise<unknown[]> {
  const address = readUrl(url);

  const socket = {
    ...address.socket,
    reconnectStrategy: false as const,
    connectTimeout: 0,
    signal,
  };

  const client = createClient({
    ...address,
    database: database ?? address.database,
    socket,
    // Every server speaks this version, and it needs no greeting.
    RESP: 2,
    disableClientInfo: true,
  }).on("error", () => {});

  async function run(command: string[]): Promise<unknown> {
    return client.sendCommand(command).catch((error) => {
      if (error instanceof ErrorReply && !TURNED_AWAY.test(error.message)) {
        return error;
      }

      throw error;
    });
  }

  try {
    signal.throwIfAborted();

    return await untilAborted(
      client.connect().then(() => Promise.all(commands.map(run))),
      signal,
    );
  } finally {
    if (client.isOpen) {
      client.destroy();
    }
  }
}
