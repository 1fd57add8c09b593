import { StoreError } from "../store-error.js";
import type { Backend } from "./backend.js";

function isPostgresUrl(location: string): boolean {
  return /^postgres(ql)?:\/\//i.test(location);
}

/** Loads only the driver that the location needs. */
export async function openBackend(location: string): Promise<Backend> {
  if (isPostgresUrl(location)) {
    const { openPostgres } = await import("./postgres.js");

    return openPostgres(location);
  }

  // The location is not repeated: it may hold a password.
  if (location === "" || location === ":memory:" || location.includes("://")) {
    throw new StoreError("unusable", "A store's location is a file path or a postgres:// URL.");
  }

  const { openSqlite } = await import("./sqlite.js");

  return openSqlite(location);
}
