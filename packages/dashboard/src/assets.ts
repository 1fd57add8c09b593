import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Hono } from "hono";
import { etag } from "hono/etag";

const assetsUrl = new URL("../assets/", import.meta.url);

const SCRIPT = "text/javascript; charset=utf-8";

const TYPES: Record<string, string> = {
  "app.js": SCRIPT,
  "chart.js": SCRIPT,
  "live.js": SCRIPT,
  "rating.js": SCRIPT,
  "session.js": SCRIPT,
  "icon.svg": "image/svg+xml",
  "inter.woff2": "font/woff2",
};

function read(path: string): Buffer {
  return readFileSync(new URL(path, assetsUrl));
}

function readUplot(name: string): Buffer {
  return readFileSync(createRequire(import.meta.url).resolve(`uplot/dist/${name}`));
}

/** The only routes without a token: they hold no data, and the page that asks for one uses them. */
export function assetRoutes(): Hono {
  const app = new Hono().use(etag());
  const sheets = readdirSync(new URL("styles/", assetsUrl)).sort();

  function serve(name: string, type: string, content: Buffer): void {
    const body = new Uint8Array(content);

    app.get(`/${name}`, (context) =>
      context.body(body, 200, { "Content-Type": type, "Cache-Control": "no-cache" }),
    );
  }

  for (const [name, type] of Object.entries(TYPES)) {
    serve(name, type, read(name));
  }

  serve("uplot.js", SCRIPT, readUplot("uPlot.esm.js"));
  serve(
    "app.css",
    "text/css; charset=utf-8",
    Buffer.concat([readUplot("uPlot.min.css"), ...sheets.map((name) => read(`styles/${name}`))]),
  );

  return app;
}
