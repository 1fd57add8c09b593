import { readFileSync, statSync } from "node:fs";

export interface Account {
  uid: number;
  gid: number;
  /** Absent, like `home`, when `/etc/passwd` does not list the user. */
  name?: string;
  home?: string;
}

/** Whom root gives way to when it works in a folder. Nobody, for other users and for root's own folders. */
export function ownerOf(folder: string): Account | undefined {
  const stats = process.getuid?.() === 0 ? statSync(folder, { throwIfNoEntry: false }) : undefined;

  if (!stats?.uid) {
    return undefined;
  }

  const { uid } = stats;
  const [name, , , gid, , home] =
    readFileSync("/etc/passwd", "utf8")
      .split("\n")
      .map((line) => line.split(":"))
      .find((fields) => fields[2] === String(uid)) ?? [];

  // A folder that was given away with `chown NAME` is still in root's group.
  return { uid, gid: gid ? Number(gid) : stats.gid || uid, name, home };
}

/** The environment without what points at the present user's own files. */
export function environmentOf(
  { uid, name = String(uid), home = "/nonexistent" }: Account,
  env: Readonly<Record<string, string>>,
): Record<string, string> {
  const shared = Object.entries(env).filter(([variable]) => !/^(?:XDG_|TMPDIR$)/.test(variable));

  return { ...Object.fromEntries(shared), HOME: home, USER: name, LOGNAME: name };
}
