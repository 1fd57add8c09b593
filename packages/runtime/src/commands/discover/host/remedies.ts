import { statSync } from "node:fs";
import { dirname } from "node:path";
import { attempt, textAt } from "./reading.js";

function groupNames(): Map<number, string> {
  const rows = textAt("/etc/group")
    .split("\n")
    .map((line) => line.split(":"));

  return new Map(rows.map(([name = "", , id]) => [Number(id), name]));
}

export function joinGroupRemedy(group: string): string {
  return `Join the group ${group} with \`sudo usermod -aG ${group} $USER\`, and log in again.`;
}

/** Root needs no group. */
export function isInAnyGroup(...wanted: string[]): boolean {
  const names = groupNames();
  const own = process.getgroups?.() ?? [];

  return process.getuid?.() === 0 || own.some((id) => wanted.includes(names.get(id) ?? ""));
}

/** What would let this user read a file, judged by it or by the folder that shuts the user out. */
export function accessRemedy(path: string): string {
  const stats = attempt(() => statSync(path));

  if (!stats && dirname(path) !== path) {
    return accessRemedy(dirname(path));
  }

  const group = stats && stats.gid !== 0 && stats.mode & 0o040 && groupNames().get(stats.gid);

  return group
    ? joinGroupRemedy(group)
    : `Let this user read it with \`sudo setfacl -m u:$USER:rX ${path}\`.`;
}
