import type { Stack } from "./stack.js";

const PINO_LEVELS = { info: 30, warning: 40, error: 50, fatal: 60 };

export const ADMIN_ROUTES = ["orders", "products", "coupons", "refunds"];

export function adminRouter(routes: readonly string[], unguarded?: string): string {
  const lines = routes.map((name) => {
    const guard = name === unguarded ? "" : "requireAdmin, ";

    return `admin.get("/admin/${name}", ${guard}async (req, res) => res.json(await db("${name}").limit(100)));`;
  });

  return `import { Router } from "express";
import { db } from "../db.js";
import { requireAdmin } from "../session.js";

export const admin = Router();

${lines.join("\n")}
`;
}

const SERVER = `import express from "express";
import { total } from "./cart.js";
import { admin } from "./routes/admin.js";
import { loadSession } from "./session.js";

express()
  .use(express.static("public"), loadSession, admin)
  .get("/cart", (req, res) => res.json({ total: total(req.session.cart) }))
  .listen(process.env.PORT);
`;

const SESSION = `import { db } from "./db.js";

export async function loadSession(req, res, next) {
  const row = await db("sessions").where({ id: req.get("x-session") ?? "" }).first();
  req.session = row ?? { role: "guest", cart: { items: [] } };
  next();
}

export function requireAdmin(req, res, next) {
  return req.session.role === "admin" ? next() : res.sendStatus(403);
}
`;

const CART = `export function total(cart) {
  const sum = cart.items.reduce((cents, item) => cents + item.cents * item.quantity, 0);
  return sum;
}
`;

export const node: Stack = {
  name: "Node",
  logPath: "logs/app.log",
  commands: {},

  files: {
    "package.json": `${JSON.stringify({ name: "shop", type: "module", scripts: { start: "node src/server.js" } }, null, 2)}\n`,
    "src/server.js": SERVER,
    "src/session.js": SESSION,
    "src/cart.js": CART,
    "src/routes/admin.js": adminRouter(ADMIN_ROUTES),
    "src/db.js": `import knex from "knex";

export const db = knex({ client: "pg", connection: process.env.DATABASE_URL });
`,
  },

  formatEntry({ at, level, message, trace }) {
    const err = trace && { stack: [message, ...trace].join("\n") };

    return JSON.stringify({ level: PINO_LEVELS[level], time: at, pid: 812, msg: message, err });
  },
};
