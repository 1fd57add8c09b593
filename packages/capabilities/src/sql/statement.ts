import { CapabilityError } from "../capability-error.js";
import { badStatement, type Engine } from "./engine.js";

const LEADING_COMMENTS = /^(?:\s|--[^\n]*|\/\*.*?\*\/)*/s;
const READING_KEYWORD = /^[\s(]*(?:select|with|values|table|show|explain|describe|desc)\b/i;

/** What a read-only transaction, or a file opened read-only, would still let through. */
const SIDE_EFFECTS: Record<Engine, RegExp> = {
  postgres:
    /\b(?:pg_(?:terminate|cancel)_backend|pg_reload_conf|pg_(?:try_)?advisory_\w+|lo_export|dblink\w*|set_config)\b/i,
  // The server runs the text of these two kinds of comment.
  mysql: /(?<![a-z_])(?:outfile|dumpfile|get_lock)\b|\/\*(?:M?!|\+)/i,
  // libsql bundles the SQLite shell's file functions, and one that runs a statement given as text.
  sqlite:
    /\b(?:readfile|writefile|fsdir|sha3_query|load_extension|fts3_tokenizer|geopoly_debug|carray|sqlite_dbpage|sqlite3mc_\w+)\b/i,
};

const SQLITE_QUOTED = /'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|--[^\n]*|\/\*.*?(?:\*\/|$)/gs;

/** Unlike a server, SQLite would ignore a second statement and bind NULL for a missing param. */
function checkForSqlite(statement: string, paramCount: number): void {
  const code = statement.replace(SQLITE_QUOTED, " ");
  const placeholders = code.match(/\?\d*|(?<!\w)[$:@]\w+/g) ?? [];

  if (/;\s*[^\s;]/.test(code)) {
    throw new CapabilityError("bad_argument", "give one statement in each call.");
  }

  if (placeholders.length !== paramCount || placeholders.some((text) => text !== "?")) {
    throw badStatement("write one plain ? for each value in params");
  }
}

/**
 * Gives the statement to send. Leading comments are cut off rather than skipped, since each
 * engine has its own idea of where one ends.
 */
export function checkStatement(engine: Engine, query: string, paramCount: number): string {
  const statement = query.replace(LEADING_COMMENTS, "");
  const sideEffect = SIDE_EFFECTS[engine].exec(statement)?.[0];

  if (!READING_KEYWORD.test(statement)) {
    const hint = engine === "sqlite" ? " For a PRAGMA, write SELECT * FROM pragma_table_list." : "";

    throw new CapabilityError("denied", `sql only reads. Give one SELECT, SHOW or EXPLAIN.${hint}`);
  }

  if (sideEffect) {
    throw new CapabilityError(
      "denied",
      `${sideEffect} is not allowed: sql only reads. If it is text to look for, pass it in params.`,
    );
  }

  if (engine === "sqlite") {
    checkForSqlite(statement, paramCount);
  }

  return statement;
}
