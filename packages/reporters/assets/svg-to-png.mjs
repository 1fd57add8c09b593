// A program: SVG on stdin, PNG on stdout. It brings its own font, since a server often has none.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { text } from "node:stream/consumers";
import { initWasm, Resvg } from "@resvg/resvg-wasm";

const { resolve } = createRequire(import.meta.url);
const font = await readFile(resolve("@fontsource/lato/files/lato-latin-400-normal.woff2"));

await initWasm(await readFile(resolve("@resvg/resvg-wasm/index_bg.wasm")));

const renderer = new Resvg(await text(process.stdin), { font: { fontBuffers: [font] } });

process.stdout.write(renderer.render().asPng());
