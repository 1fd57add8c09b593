import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { type Watch, WatchError } from "@watch/runtime";
import { createDashboard } from "./create-dashboard.js";

const LOOPBACK = "127.0.0.1";
const TOKEN_BYTES = 24;

export interface ServeOptions {
  /** Default: any free one. */
  port?: number;
  /** Default: a new random one. */
  token?: string;
}

export interface DashboardServer {
  /** Holds the token. */
  url: string;
  /** Stops serving. The watch stays open. */
  close(): Promise<void>;
}

/** Serves the dashboard on 127.0.0.1 only. */
export async function serveDashboard(
  watch: Watch,
  { port = 0, token = randomBytes(TOKEN_BYTES).toString("base64url") }: ServeOptions = {},
): Promise<DashboardServer> {
  const handler = createDashboard(watch, { token });
  const server = createServer(getRequestListener(handler, { overrideGlobalObjects: false }));

  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === "EADDRINUSE" ? "it is in use. Choose another." : message;

    throw new WatchError("usage", `The dashboard cannot listen on port ${port}: ${cause}`);
  }

  const address = server.address() as AddressInfo;

  return {
    url: `http://${LOOPBACK}:${address.port}/?${new URLSearchParams({ token })}`,

    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
