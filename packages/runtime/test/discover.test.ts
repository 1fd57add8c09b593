import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir, writeFiles } from "@watch/testing/scratch";
import { describe, expect, it, onTestFinished } from "vitest";
import { discover } from "../src/index.js";
import { openProject } from "../src/project/open-project.js";

const SERVER = `
const log = process.argv[2] && require("node:fs").openSync(process.argv[2], "a");
const server = require("node:http").createServer().listen(0, "127.0.0.1", () => console.log(server.address().port));
server.on("connection", () => console.log("connected"));`;

async function start(command, args, cwd) {
  const child = spawn(command, args, { cwd, env: {} });
  const [line] = await once(child.stdout, "data");
  let later = "";

  child.stdout.on("data", (text) => {
    later += text;
  });
  onTestFinished(() => void child.kill("SIGKILL"));

  return { port: Number(line), output: () => later };
}

const startApp = (dir, ...args) => start(process.execPath, ["server.js", ...args], dir);

/** A process with a web server's name and arguments, which is all that discovery reads of one. */
function standIn(argv0, ...args) {
  const child = spawn("/bin/sh", ["-s", "--", ...args], { argv0, env: {} });

  onTestFinished(() => void child.kill("SIGKILL"));

  return once(child, "spawn");
}

async function valuesIn(dir, env = {}) {
  const { proposals } = await discover({ dir, env });

  return proposals.map(({ setting, name, value }) =>
    [setting, name, value].filter(Boolean).join(" "),
  );
}

describe("databases and Redis", () => {
  it.each([
    [
      "URLs, once each, and no test database",
      "DATABASE_URL=postgres://shop:plum-otter@db.test/shop\nDIRECT_URL=postgresql://admin:fig-heron@db.test:5432/shop\nTEST_DATABASE_URL=postgres://db.test/t\nCELERY_BROKER_URL=redis://:kiwi-stoat@cache.test/1",
      ["databases shop ${DATABASE_URL}", "redis celery_broker ${CELERY_BROKER_URL}"],
    ],
    [
      "Laravel's parts",
      "APP_KEY=x\nDB_CONNECTION=mysql\nDB_HOST=db.test\nDB_PORT=3307\nDB_DATABASE=shop\nDB_USERNAME=shop\nDB_PASSWORD=plum-otter\nQUEUE_CONNECTION=redis\nREDIS_HOST=cache.test\nREDIS_PASSWORD=null",
      [
        "databases shop mysql://shop:${DB_PASSWORD}@db.test:3307/shop",
        "redis redis redis://cache.test",
      ],
    ],
    [
      "nothing that Laravel's starter file only mentions",
      "APP_KEY=x\nAPP_URL=http://localhost\nDB_CONNECTION=sqlite\nDB_HOST=127.0.0.1\nDB_PORT=3306\nREDIS_HOST=127.0.0.1\nMAIL_HOST=smtp.test",
      [],
    ],
    [
      "libpq's variables",
      "PGHOST=db.test\nPGUSER=shop\nPGDATABASE=shop",
      ["databases shop postgres://shop@db.test/shop"],
    ],
  ])("finds %s", async (_, dotEnv, expected) => {
    const dir = scratchDir({ ".env": dotEnv });

    expect(await valuesIn(dir)).toEqual(expected);
    expect(JSON.stringify(await discover({ dir, env: {} }))).not.toMatch(/otter|heron|stoat/);
  });

  it("writes a URL that survives any password", async () => {
    const dir = scratchDir({
      ".env": "DB_HOST=db.test\nDB_PORT=5432\nDB_USER=shop\nDB_PASS='p@ss/w#rd?%41'",
    });

    await discover({ dir, env: {}, write: true });

    const url = new URL(openProject({ dir, env: {} }).read().settings.databases.postgres.url);

    expect([url.host, decodeURIComponent(url.password)]).toEqual(["db.test:5432", "p@ss/w#rd?%41"]);
  });

  it("gives the statement for a monitoring account when it cannot refer to the password", async () => {
    const dir = scratchDir({
      ".env.production": "DATABASE_URL=postgres://shop:plum-otter@db.test/shop",
    });
    const found = await discover({ dir, env: {} });

    expect(found.proposals).toEqual([]);
    expect(found.obstacles).toContainEqual({
      problem: expect.stringContaining("DATABASE_URL in .env.production"),
      remedy: expect.stringContaining("IN ROLE pg_monitor"),
    });
    expect(JSON.stringify(found)).not.toContain("otter");
  });
});

it("follows a compose file to the ports that it publishes", async () => {
  const dir = scratchDir({
    ".env": "POSTGRES_PASSWORD=plum-otter\nWEB_PORT=18080",
    "compose.yaml": `name: shop
services:
  web:
    build: .
    ports: ["127.0.0.1:\${WEB_PORT}:8000"]
    environment:
      - DATABASE_URL=postgres://shop:\${POSTGRES_PASSWORD}@db/shop
      - REDIS_URL=redis://cache
    healthcheck: { test: [CMD, curl, "http://localhost:8000/ready"] }
  db: { image: "postgres:16", container_name: shop-db, ports: [{ target: 5432, published: 15432 }] }
  cache: { image: redis }
  seed: { build: ., profiles: [tools] }`,
  });

  const env = { DOCKER_HOST: "unix:///nowhere" };

  expect(await valuesIn(dir, env)).toEqual([
    "urls http://127.0.0.1:18080/ready",
    "databases shop postgres://shop:${POSTGRES_PASSWORD}@127.0.0.1:15432/shop",
    "logs docker:shop-web-1",
    "logs docker:shop-db",
    "logs docker:shop-cache-1",
  ]);
  expect((await discover({ dir, env })).obstacles).toMatchObject([
    { problem: expect.stringContaining("publishes no port") },
  ]);
});

it.each([
  ["its override file", "docker-compose.override.yml", ""],
  ["the files that COMPOSE_FILE names", "prod.yml", "COMPOSE_FILE=docker-compose.yml:prod.yml"],
])("merges a compose file with %s", async (_name, file, dotEnv) => {
  const dir = scratchDir({
    ".env": dotEnv,
    "docker-compose.yml": `name: shop
services:
  web: { build: ., ports: ["18080:8000"], environment: ["DATABASE_URL=postgres://shop@db/dev"] }
  db: { image: postgres }
  cache: { image: redis, ports: ["16379:6379"] }`,
    [file]: `services:
  web: { ports: !override ["18081:3001"], environment: { DATABASE_URL: "postgres://shop@db/live" } }
  db: { ports: ["15432:5432"] }
  cache: { ports: !reset [], container_name: cache }`,
  });

  expect(await valuesIn(dir, { DOCKER_HOST: "unix:///nowhere" })).toEqual([
    "urls http://127.0.0.1:18081",
    "databases live postgres://shop@127.0.0.1:15432/live",
    "logs docker:shop-web-1",
    "logs docker:shop-db-1",
    "logs docker:cache",
  ]);
});

it("reads a service's env_file and a shell's references, and takes no tool for the site", async () => {
  const dir = scratchDir({
    ".env": "PORT=18080\nDB_PASSWORD=plum-otter",
    "prod.env": "DATABASE_URL=postgres://shop:plum-otter@db/shop",
    "compose.prod.yaml": `services:
  web: { build: ., env_file: [prod.env], ports: ["$PORT:8000"] }
  db: { image: postgres, ports: ["\${DB_PORT-15432}:5432"] }
  adminer: { image: adminer, ports: ["\${PORT:?needed}:8080"] }`,
  });

  expect((await valuesIn(dir)).filter((value) => !value.startsWith("logs"))).toEqual([
    "urls http://127.0.0.1:18080",
    "databases shop postgres://shop:${DB_PASSWORD}@127.0.0.1:15432/shop",
  ]);
});

it("reads the production database of Rails", async () => {
  const dir = scratchDir({
    ".env": "SHOP_PASSWORD=plum-otter",
    "config/database.yml": `default: &default
  adapter: postgresql
  pool: <%= ENV.fetch("RAILS_MAX_THREADS") { 5 } %>
  host: <%= ENV.fetch("PGHOST", "db.test") %>
development: { <<: *default, database: shop_development }
production:
  <<: *default
  database: shop
  username: rails
  password: <%= ENV["SHOP_PASSWORD"] %>`,
  });

  expect(await valuesIn(dir)).toEqual([
    "databases shop postgres://rails:${SHOP_PASSWORD}@db.test/shop",
  ]);
});

it.each([
  [
    `DATABASES = {
    'default': {
        'ENGINE': 'django.db.backends.postgresql',
        # 'HOST': 'old.test',
        'HOST': env('SQL_SERVER', default='db.test'),
        'OPTIONS': {'ssl': {'ca': '/etc/ca.pem'}},
        'PORT': 6432,  # the pooler
        'NAME': os.environ.get('SQL_NAME', 'shop'),
        "USER": "django",
        'PASSWORD': os.environ['SHOP_PASSWORD'],
        'TEST': {
            'NAME': 'test_shop',
        },
    }
}`,
    ["databases shop postgres://django:${SHOP_PASSWORD}@db.test:6432/shop"],
  ],
  [
    'DATABASES = {"default": {"ENGINE": "django.db.backends.mysql", "HOST": "db.test", "NAME": "shop"}}',
    ["databases shop mysql://db.test/shop"],
  ],
  ['DATABASES = {"default": {"ENGINE": "a.mysql", "HOST": "db.test", "NAME": vault()}}', []],
  ['DATABASES = {"default": {"ENGINE": "a.mysql", "HOST": "a.test" if DEBUG else "b.test"}}', []],
  ['DATABASES = {"default": {"ENGINE": "a.mysql", "HOST": "db.test", "NAME": "s_" + STAGE}}', []],
  ['DATABASES = {"default": {"ENGINE": "a.mysql", "HOST": env("H", "db") + ".test"}}', []],
  ['DATABASES = {"default": {"ENGINE": "a.sqlite3", "NAME": BASE_DIR / "db.sqlite3"}}', []],
])("reads Django's database, and guesses nothing: %#", async (settings, values) => {
  const dir = scratchDir({
    ".env": "SHOP_PASSWORD=plum-otter",
    "manage.py": "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'shop.settings')",
    "shop/settings.py": settings,
  });

  expect(await valuesIn(dir)).toEqual(values);
});

it("takes the password of a Compose file's Redis from its command", async () => {
  const dir = scratchDir({
    ".env": "CACHE_PASSWORD=plum-otter",
    "compose.yaml": `services:
  cache:
    image: redis:7
    command: [redis-server, --requirepass, "\${CACHE_PASSWORD}"]
    ports: ["127.0.0.1:16379:6379"]`,
  });

  expect(await valuesIn(dir)).toContain("redis redis redis://:${CACHE_PASSWORD}@127.0.0.1:16379");
});

it.each([
  [
    { ".env": "POSTGRES_SERVER=db.test\nPOSTGRES_DB=shop\nPOSTGRES_USER=shop" },
    "databases shop postgres://shop@db.test/shop",
  ],
  [
    { ".env": "BROKER_URL=redis://cache.test/0\nRESULT_URL=redis://cache.test/1" },
    "redis broker ${BROKER_URL}",
  ],
  [
    {
      ".env": "MYSQL_ROOT_PASSWORD=plum-otter",
      "compose.yaml": "include: [deploy/db.yaml]",
      "deploy/db.yaml": `services:
  db:
    image: mariadb:11
    environment: [MYSQL_ROOT_PASSWORD, MARIADB_DATABASE=shop]
    ports: ["13306:3306"]`,
    },
    "databases shop mysql://root:${MYSQL_ROOT_PASSWORD}@127.0.0.1:13306/shop",
  ],
])("proposes each server once, with its login: %#", async (files, value) => {
  const values = await valuesIn(scratchDir(files));

  expect(values.filter((one) => !one.startsWith("logs"))).toEqual([value]);
});

it("proposes no health route that a router may have under a prefix", async () => {
  const files = { ".env": "APP_URL=https://shop.test", "app.js": "router.get('/health', show)" };

  expect(await valuesIn(scratchDir(files))).toEqual([expect.stringMatching(/shop\.test$/)]);
});

it("names a database's URL that does not parse", async () => {
  const dir = scratchDir({ ".env": "DATABASE_URL=postgres://shop:plum#otter@db.test/shop" });

  expect((await discover({ dir, env: {} })).obstacles).toContainEqual(
    expect.objectContaining({ problem: expect.stringContaining("DATABASE_URL in .env is not") }),
  );
});

describe.runIf(process.platform === "linux")("on the host", () => {
  it("finds its own server's port and log, and connects to nothing", async () => {
    const logs = scratchDir();
    const dir = scratchDir({ "server.js": SERVER, "logs/jobs.log": "", "log/test.log": "" });
    const app = await startApp(dir, join(logs, "web.log"));

    await startApp(scratchDir({ "server.js": SERVER }), join(logs, "other.log"));

    expect(await valuesIn(dir)).toEqual([
      `urls http://127.0.0.1:${app.port}`,
      `logs ${logs}/web.log`,
      `extra_roots ${logs}`,
      "logs logs/*.log",
    ]);
    expect(app.output()).toBe("");
  });

  it("takes the nginx site that passes to it, its health page and its own logs", async () => {
    const dir = scratchDir({
      "server.js": `${SERVER}\n// app.get("/up")\nconst route = () => app.get("/healthz");`,
    });
    const { port } = await startApp(dir);

    const etc = scratchDir({
      "nginx.conf": "error_log all-errors.log;\nhttp { include sites/*; }",
      "sites/blog":
        "server { server_name blog.test; location / { proxy_pass http://127.0.0.1:1; } }",
      "sites/shop": `upstream app { server localhost:${port}; } # the shop {
        server { listen 80; server_name shop.test; return 301 "https://\${host}$request_uri"; }
        server {
          listen [::]:8443 ssl; server_name *.shop.test shop.test;
          access_log shop.log combined;
          location / { proxy_pass http://app/; }
        }`,
    });

    await standIn("nginx", "-c", join(etc, "nginx.conf"));

    expect(await valuesIn(dir)).toEqual([
      "urls https://shop.test:8443/healthz",
      `logs ${etc}/shop.log`,
      `extra_roots ${etc}`,
    ]);
    expect((await discover({ dir, env: {} })).obstacles).toMatchObject([
      { problem: expect.stringContaining("all-errors.log also holds") },
    ]);
  });

  it("takes the Caddy site that serves its folder", async () => {
    const dir = scratchDir({ "public/index.php": "" });
    const etc = scratchDir();

    writeFiles(etc, {
      Caddyfile: `{\n email ops@shop.test\n}
(logged) {\n log {\n output file ${etc}/shop.log\n }\n}
blog.test {\n root * /srv/blog\n}
shop.test, www.shop.test {\n import logged\n root * ${dir}/public\n redir /a /b{uri}\n}`,
    });
    await standIn("caddy", "run", "--config", join(etc, "Caddyfile"));

    expect(await valuesIn(dir)).toEqual([
      "urls https://shop.test",
      `logs ${etc}/shop.log`,
      `extra_roots ${etc}`,
    ]);
  });

  it("takes the units that run from its folder, or names the group that may read them", async () => {
    const dir = scratchDir();

    const units = scratchDir({
      "shop.service": `[Service]\nExecStart=/usr/bin/env \\\n  ${dir}/venv/bin/gunicorn shop.wsgi`,
      "blog.service": `[Service]\nWorkingDirectory=${dir}-blog`,
      "watchd-shop.service": `[Service]\nWorkingDirectory=${dir}`,
    });

    const { settings, obstacles } = await discover({ dir, env: { SYSTEMD_UNIT_PATH: units } });

    expect(`${settings} ${JSON.stringify(obstacles)}`.match(/journal:[\w.-]+service/g)).toEqual([
      "journal:shop.service",
    ]);
  });
});

describe("writing", () => {
  const dotEnv = "SITE_URL=https://shop.test/?key=plum-otter\nDATABASE_URL=postgres://db.test/shop";

  it("keeps comments and values as they were typed, and adds nothing twice", async () => {
    const typed =
      "# Ours.\ndaily_budget: 1.00 # a day\nurls: https://blog.test # the blog\n\ndatabases:\n  # Old.\n  shop: old.db\n";
    const dir = scratchDir({ ".env": dotEnv, "watchd.yaml": typed });

    await discover({ dir, env: {} });
    expect(readFileSync(join(dir, "watchd.yaml"), "utf8")).toBe(typed);

    await discover({ dir, env: {}, write: true });

    expect(readFileSync(join(dir, "watchd.yaml"), "utf8")).toBe(
      "# Ours.\ndaily_budget: 1.00 # a day\nurls:\n  # the blog\n  - https://blog.test\n  - https://shop.test\n\ndatabases:\n  # Old.\n  shop: old.db\n  shop2: ${DATABASE_URL}\n",
    );
    expect(await discover({ dir, env: {}, write: true })).toMatchObject({
      proposals: [],
      isWritten: false,
    });
  });

  it.each([
    undefined,
    "# Only a comment.\n",
    '{ "max_turns": 3 }',
    "\uFEFFurls:\r\ndatabases:\r\n",
  ])("gives settings that load, from %j", async (text) => {
    const dir = scratchDir({ ".env": dotEnv, ...(text && { "watchd.yaml": text }) });

    await discover({ dir, env: {}, write: true });

    expect(openProject({ dir, env: {} }).read().settings).toMatchObject({
      urls: [{ url: "https://shop.test" }],
      databases: { shop: { url: "postgres://db.test/shop" } },
    });
  });
});

it.each([
  ["main.go", 'mux.HandleFunc("GET /healthz", healthy)', "/healthz"],
  ["config/routes.rb", '  get "up" => "rails/health#show"', "/up"],
  ["bootstrap/app.php", "        health: '/up',", "/up"],
  ["app.py", '# @app.route("/health")', ""],
])("asks for the health page that %s declares", async (file, line, path) => {
  const dir = scratchDir({ ".env": "APP_URL=https://shop.test", [file]: line });

  expect(await valuesIn(dir)).toEqual([`urls https://shop.test${path}`]);
});
