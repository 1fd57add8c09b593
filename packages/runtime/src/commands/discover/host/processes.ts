import { constants, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { basename } from "node:path";
import { type Listener, readListeners } from "./listeners.js";
import { attempt } from "./reading.js";

export interface HostProcess {
  pid: number;
  parentPid: number;
  /** May hold secrets. */
  args: string[];
  /** Absent when the process belongs to another user. */
  cwd?: string;
  executable?: string;
}

export interface ProcessDetails extends HostProcess {
  listeners: Listener[];
  /** The regular files that it has open for writing only, as a log is. */
  outputFiles: string[];
  env: Record<string, string>;
}

function procText(pid: number, file: string): string {
  return attempt(() => readFileSync(`/proc/${pid}/${file}`, "utf8")) ?? "";
}

function procLink(pid: number, file: string): string | undefined {
  return attempt(() => readlinkSync(`/proc/${pid}/${file}`));
}

/** Every process but this one. None where there is no `/proc`. */
export function listProcesses(): HostProcess[] {
  const pids = (attempt(() => readdirSync("/proc")) ?? []).map(Number).filter(Boolean);

  return pids
    .filter((pid) => pid !== process.pid)
    .map((pid) => ({
      pid,
      parentPid: Number(/^PPid:\s*(\d+)/m.exec(procText(pid, "status"))?.[1]),
      // A server that sets its title joins the arguments with spaces.
      args: procText(pid, "cmdline").split(/[\0 ]/).filter(Boolean),
      cwd: procLink(pid, "cwd"),
      executable: procLink(pid, "exe"),
    }));
}

export function programOf({ args: [first = ""] }: HostProcess): string {
  return basename(first).replace(/:$/, "");
}

function isOutputFile(pid: number, descriptor: string): boolean {
  const flags = /^flags:\s*(\d+)/m.exec(procText(pid, `fdinfo/${descriptor}`))?.[1] ?? "0";
  const isWritten = Number.parseInt(flags, 8) & (constants.O_WRONLY | constants.O_APPEND);
  const stats = attempt(() => statSync(`/proc/${pid}/fd/${descriptor}`));

  return Boolean(isWritten && stats?.isFile() && stats.nlink > 0);
}

export function inspectProcess(host: HostProcess): ProcessDetails {
  const { pid } = host;
  const descriptors = attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
  const targets = new Map(descriptors.map((name) => [name, procLink(pid, `fd/${name}`) ?? ""]));
  const held = new Set(targets.values());
  const hasSocket = [...held].some((target) => target.startsWith("socket:"));

  // A container has its own network, whose ports mean nothing here.
  const isReachable = hasSocket && procLink(pid, "ns/net") === procLink(process.pid, "ns/net");

  const variables = procText(pid, "environ")
    .split("\0")
    .map((entry) => entry.split(/=(.*)/s));

  return {
    ...host,
    listeners: isReachable
      ? readListeners().filter(({ inode }) => held.has(`socket:[${inode}]`))
      : [],
    outputFiles: [...targets].filter(([name]) => isOutputFile(pid, name)).map(([, path]) => path),
    env: Object.fromEntries(variables.filter(([, value]) => value)),
  };
}
