import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createWatch } from "@watch/runtime";
import { serveOnLoopback } from "@watch/testing/loopback";
import { startFakeModel } from "@watch/testing/model";
import { scratchDir } from "@watch/testing/scratch";
import { startFakeTelegram } from "@watch/testing/telegram";
import Database from "libsql";
import { onTestFinished } from "vitest";

const EXAMPLE = join(import.meta.dirname, "..");
const LIBSQL = createRequire(import.meta.url).resolve("libsql");

const APPLICATION = {
  "package.json": JSON.stringify({ scripts: { "prune-sessions": "node prune.cjs" } }),
  ".npmrc": "update-notifier=false",
  "prune.cjs": `new (require(${JSON.stringify(LIBSQL)}))("shop.db")
    .exec("DELETE FROM sessions WHERE expires_at < CURRENT_TIMESTAMP");`,
  "search.js": `db.query("SELECT * FROM products WHERE name = '" + request.query.q + "'");\n`,
  "logs/shop.log": `${new Date().toISOString()} ERROR payment timed out after 30000 ms\n`,
};

const SESSIONS = `
  CREATE TABLE sessions (expires_at TEXT);
  WITH RECURSIVE counter(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < 1500)
  INSERT INTO sessions SELECT iif(n <= 1200, '2001-01-01', '2999-01-01') FROM counter`;

/** The example's own files, with its outside addresses moved to `url`. */
function portfolioFiles(url: string) {
  const paths = ["agents", "goals", "probes"].flatMap((folder) =>
    readdirSync(join(EXAMPLE, folder)).map((name) => join(folder, name)),
  );

  return Object.fromEntries(
    ["watchd.yaml", ...paths].map((path) => [
      path,
      readFileSync(join(EXAMPLE, path), "utf8").replaceAll(/https:\/\/\w+\.example\.com/g, url),
    ]),
  );
}

/** The portfolio, set up in a small shop. In each run the model runs `lua`, then repeats its result. */
export async function openPortfolio(lua = "return watch.all_clear()") {
  const pages = {
    "/health": "ok",
    "/pricing": "Pro: $49",
    "/commerce": "Shops are adding subscriptions.",
  };

  const web = await serveOnLoopback((request, response) => response.end(pages[request.url]));
  const telegram = await startFakeTelegram();
  const model = await startFakeModel(({ messages, lastToolResult }) =>
    messages.at(-1)?.role === "tool" ? { text: lastToolResult } : { lua },
  );

  const dir = scratchDir({ ...APPLICATION, ...portfolioFiles(web.url) });
  const env = { PATH: process.env.PATH, HOME: scratchDir() };
  const database = new Database(join(dir, "shop.db"));
  const git = (...args: string[]) => execFileSync("git", args, { cwd: dir, env, stdio: "pipe" });

  database.exec(SESSIONS);
  git("init");
  git("add", "search.js");
  git("-c", "user.name=Shop", "-c", "user.email=shop@example.com", "commit", "-m", "Add search");

  const watch = await createWatch({
    dir,
    env: {
      ...env,
      SHOP_READER_URL: "sqlite:shop.db",
      TELEGRAM_BOT_TOKEN: telegram.botToken,
      TELEGRAM_CHAT_ID: "42",
      WATCHD_REPORTING_TELEGRAM_API_ROOT: telegram.apiRoot,
      WATCHD_PROVIDER: "openai-compatible",
      WATCHD_MODEL: "scripted",
      WATCHD_BASE_URL: model.url,
      WATCHD_FETCH_ALLOW_HOSTS: `127.0.0.1:${web.port}`,
      WATCHD_FETCH_ONLY_HOSTS: `127.0.0.1:${web.port}`,
    },
    settings: { prices: { scripted: { input: 1, output: 5 } } },
  });

  onTestFinished(async () => {
    await watch.close();
    await Promise.all([web.close(), telegram.close(), model.close()]);
    database.close();
  });

  return {
    watch,
    dir,
    pages,
    model,
    /** Everything that has reached the owner's phone. */
    phone: () => telegram.messages.map(({ text }) => text).join("\n"),
    countSessions: () => database.prepare("SELECT count(*) AS n FROM sessions").get().n,
  };
}
