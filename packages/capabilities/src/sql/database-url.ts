import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Engine } from "./engine.js";

/** As Laravel, Rails, Django and Prisma spell them. SQLAlchemy adds its driver after a `+`. */
const POSTGRES_PREFIX = /^(?:postgres(?:ql)?|postgis|pgsql)(?:\+\w+)?:\/\//i;
const MYSQL_PREFIX = /^(?:mysql2?|mariadb|trilogy)(?:\+\w+)?:\/\//i;
const SQLITE_PREFIX = /^(?:sqlite3?|file)(?:\+\w+)?:(?:\/\/)?/i;

export function engineOf(url: string): Engine | undefined {
  if (POSTGRES_PREFIX.test(url)) {
    return "postgres";
  }

  if (MYSQL_PREFIX.test(url)) {
    return "mysql";
  }

  return SQLITE_PREFIX.test(url) || /^[^:]+$/.test(url) ? "sqlite" : undefined;
}

/** `sqlite:///app.db` is an absolute path to Rails, and a relative one to Django and SQLAlchemy. */
export function sqlitePathOf(url: string, readRoot: string): string {
  const path = url.replace(SQLITE_PREFIX, "").replace(/\?.*/, "");
  const asWritten = resolve(readRoot, path);
  const inApplication = join(readRoot, path);
  const isRelative = /:\/{3}[^/]/.test(url) && !existsSync(asWritten) && existsSync(inApplication);

  return isRelative ? resolve(inApplication) : asWritten;
}
