import { appendFileSync, mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { checkout } from "./checkout.mjs";
import { PRODUCTS } from "./products.mjs";

const ROUTES = {
  "GET /": () => ({ name: "The tea shop" }),
  "GET /products": () => PRODUCTS,
  "POST /checkout": async (request) => checkout(await json(request)),
};

mkdirSync("logs", { recursive: true });

const server = createServer(async (request, response) => {
  const { method, url: path } = request;
  const startedAt = performance.now();

  // The demo plays hours in seconds, so each customer says what time it is.
  const time = new Date(request.headers.date ?? Date.now()).toISOString();

  try {
    const answer = await ROUTES[`${method} ${path}`]?.(request);

    response.statusCode = answer ? 200 : 404;
    response.write(JSON.stringify(answer ?? null));
  } catch (error) {
    response.statusCode = 500;
    appendFileSync("logs/shop.log", `${time} ERROR ${error.stack}\n`);
  }

  const entry = {
    time,
    method,
    path,
    status: response.statusCode,
    duration_ms: performance.now() - startedAt,
  };

  appendFileSync("logs/access.log", `${JSON.stringify(entry)}\n`);
  response.end();
});

server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
