import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";

const NOBODY = 65534;

/** File modes do not stop root, so root gives up its rights for the length of `work`. */
export async function withoutPrivileges(dir, work) {
  if (process.geteuid() !== 0) {
    return work();
  }

  chmodSync(dir, 0o755);
  process.seteuid(NOBODY);

  try {
    return await work();
  } finally {
    process.seteuid(0);
  }
}

export function makePipe(path) {
  execFileSync("mkfifo", [path]);
}
