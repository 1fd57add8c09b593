// A mail service that watches its own queue. Watch's project folder is the current one.
import { once } from "node:events";
import { createServer } from "node:http";
import { createWatch } from "@watch/runtime";
import { createInbox } from "./inbox.js";
import { MailQueue } from "./mail-queue.js";
import { queueCapability } from "./queue-capability.js";

const queue = new MailQueue();
const inbox = createInbox();

const watch = await createWatch({
  capabilities: [queueCapability(queue)],
  reporters: [inbox.reporter],
});

watch.on((event) => {
  if (event.type === "run_finished") {
    console.log(`${event.agent}: ${event.status}, ${event.verdict}`);
  }
});

/** @type {Record<string, (query: URLSearchParams) => unknown>} */
const routes = {
  "POST /mail": (query) => queue.add(query.get("to") ?? ""),
  "GET /findings": () => watch.findings(),
  "GET /inbox": () => inbox.messages,
};

const server = createServer(async (request, response) => {
  const [path, query] = (request.url ?? "").split("?");
  const route = routes[`${request.method} ${path}`];

  response.setHeader("content-type", "application/json");

  try {
    const body = route ? await route(new URLSearchParams(query)) : { error: "Not found" };

    response.writeHead(route ? 200 : 404).end(JSON.stringify(body));
  } catch (error) {
    console.error(error);
    response.writeHead(500).end(JSON.stringify({ error: "Internal error" }));
  }
});

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, async () => {
    server.close();
    await watch.close();
  });
}

await once(server.listen(Number(process.env.PORT ?? 3000), "127.0.0.1"), "listening");

const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

console.log(`Listening on http://127.0.0.1:${port}`);

await watch.start();
