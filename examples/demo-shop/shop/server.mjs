import { appendFileSync, mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { checkout } from "./checkout.mjs";

mkdirSync("logs", { recursive: true });

function log(level, message) {
  appendFileSync("logs/shop.log", `${new Date().toISOString()} ${level} ${message}\n`);
}

const server = createServer(async (request, response) => {
  if (request.method !== "POST" || request.url !== "/checkout") {
    response.writeHead(404).end();
    return;
  }

  try {
    const { totalCents } = checkout(await json(request));

    log("INFO", `POST /checkout 200 total_cents=${totalCents}`);
    response.end(JSON.stringify({ totalCents }));
  } catch (error) {
    log("ERROR", `POST /checkout failed: ${error.stack}`);
    response.writeHead(500).end();
  }
});

server.listen(0, "127.0.0.1", () => {
  log("INFO", "The shop is open");
  console.log(`http://127.0.0.1:${server.address().port}`);
});
