import { rmSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { MINUTE, printing, watching } from "./application.js";

const DAY = 24 * 60 * MINUTE;

describe("pm2", () => {
  const jlist = (...processes) => ({
    "tools/pm2": printing(
      JSON.stringify(
        processes.map((env) => ({
          name: env.name ?? "web",
          pm2_env: { status: "online", pm_uptime: 1, ...env },
        })),
      ),
    ),
  });
  const watchPm2 = (env = {}) =>
    watching(["pm2"], { "package.json": "{}", ".pm2/pm2.pid": String(process.pid), ...jlist(env) });

  it.each([
    ["is killed", (app) => rmSync(`${app.dir}/.pm2/pm2.pid`)],
    ["dies", (app) => app.write({ ".pm2/pm2.pid": String(2 ** 30) })],
    ["comes back empty", (app) => app.write(jlist())],
    ["comes back with only a module", (app) => app.write(jlist({ name: "pm2-logrotate" }))],
  ])("is a finding for as long as it %s", async (_case, stop) => {
    const app = watchPm2({ status: "errored" });

    await app.look();
    stop(app);
    await app.look();

    const look = await app.look();

    expect(look.raised).toEqual({ "command:pm2:list": "major" });
    expect(look.titles[0]).toContain("pm2 is not running");
    expect(look.coverage("pm2:web", "pm2")).toBe("unseen");
  });

  it("is not missed once the owner leaves it out", async () => {
    const app = watchPm2();

    await app.look();
    rmSync(`${app.dir}/.pm2/pm2.pid`);

    const look = await app.look(MINUTE, { allowedCommands: [] });

    expect(look.raised).toEqual({});
    expect(look.coverage("pm2:web", "pm2")).toBe("retired");
  });

  it("sees an application that is online whenever it is asked, but keeps restarting", async () => {
    const app = watchPm2({ restart_time: 4 });

    expect((await app.look()).raised).toEqual({});
    app.write(jlist({ restart_time: 0 }, { restart_time: 124 }));

    const look = await app.look();

    expect(look.titles).toEqual(["web keeps restarting (120 restarts in 5 min)"]);
    expect(look.summary).toContain("1 down");
    expect((await app.look()).raised).toEqual({});
  });

  it("sees one process of a cluster loop beside another with many old restarts", async () => {
    const app = watchPm2();

    for (const restarts of [2, 122]) {
      app.write(jlist({ restart_time: 300 }, { restart_time: restarts }));
      expect((await app.look()).sightings).toHaveLength(Number(restarts > 2));
    }
  });

  it("sees a loop at the first look", async () => {
    const app = watchPm2();

    app.write(jlist({ restart_time: 40, pm_uptime: app.now() - 1500 }));

    expect((await app.look(0)).raised).toEqual({ "pm2:web": "major" });
  });

  it("puts a deploy's restart on the timeline, and takes a day's deploys for no loop", async () => {
    const app = watchPm2();

    await app.look();
    app.write(jlist({ restart_time: 1, pm_uptime: 5000 }));

    expect(await app.look()).toMatchObject({
      sightings: [],
      events: [{ kind: "restart", title: "web restarted", at: 5000 }],
    });

    app.write(jlist({ restart_time: 9, pm_uptime: 9000 }));

    expect((await app.look(DAY)).raised).toEqual({});
  });
});

describe("Docker", () => {
  /** Follows the documented output of `docker ps --format`, `ps --quiet` and `inspect`. */
  function docker({
    state = "running",
    status = "Up 2 days",
    restarts = 0,
    oom = false,
    day = 1,
  } = {}) {
    const inspected = {
      Name: "/web",
      RestartCount: restarts,
      State: { Status: state, OOMKilled: oom, StartedAt: `2026-01-0${day}T09:07:59.461876391Z` },
      Config: { Env: ["MAIL_LOGIN=private"] },
    };

    return {
      "tools/docker": `#!/bin/sh
case "$*" in
  "ps --all --quiet") echo 4f1c2a9be0d3 ;;
  "inspect 4f1c2a9be0d3") printf '%s\\n' '${JSON.stringify([inspected], null, 4)}' ;;
  "ps --all --format"*) printf 'web\\t${state}\\t${status}\\tshop\\n' ;;
  *) exit 125 ;;
esac
`,
    };
  }

  const watchDocker = (files = docker()) => watching(["docker"], { "compose.yaml": "", ...files });

  it.each([
    [{ restarts: 7, day: 2 }, "web keeps restarting (7 restarts in 5 min)", "process_down"],
    [
      { status: "Up 2 days (unhealthy)" },
      "web is unhealthy (Up 2 days (unhealthy))",
      "process_down",
    ],
    [
      { state: "exited", status: "Exited (1) 1 minute ago" },
      "web is down (Exited (1) 1 minute ago)",
      "process_down",
    ],
    [
      { state: "exited", status: "Exited (137) 1 minute ago", oom: true },
      "web was killed for lack of memory (Exited (137) 1 minute ago)",
      "resource_exhausted",
    ],
    [
      { oom: true },
      "web had a process killed for lack of memory (Up 2 days)",
      "resource_exhausted",
    ],
  ])("tells of a container that becomes %j", async (container, title, cause) => {
    const app = watchDocker();

    expect((await app.look()).raised).toEqual({});
    app.write(docker(container));

    expect((await app.look()).sightings).toMatchObject([
      {
        key: "docker:web",
        severity: "major",
        title,
        detail: expect.stringContaining("docker logs"),
        facts: { cause },
      },
    ]);
  });

  it("notes a restart, passes over a stop, and shows no container's variables", async () => {
    const app = watchDocker();

    await app.look();
    app.write(docker({ day: 2 }));

    expect(await app.look()).toMatchObject({ sightings: [], events: [{ title: "web restarted" }] });
    expect((await app.call("introspect", "docker:restarts")).output).not.toContain("private");

    app.write(docker({ state: "exited", status: "Exited (143) 1 minute ago", day: 2 }));

    expect((await app.look()).raised).toEqual({});
  });

  it("names the group that it lacks", async () => {
    const app = watchDocker({
      "tools/docker": printing("permission denied while trying to connect", 1),
    });

    expect(await app.look()).toMatchObject({
      sightings: [],
      gaps: [{ kind: "denied", remedy: expect.stringContaining("`docker` group") }],
    });
  });

  it("tells of a daemon that answered before", async () => {
    const app = watchDocker();

    await app.look();
    app.write({ "tools/docker": printing("Cannot connect to the Docker daemon", 1) });

    expect((await app.look()).raised).toEqual({ "command:docker:ps": "major" });
  });
});

describe("systemd", () => {
  function systemctl(failed, shown = {}) {
    const unit = {
      Type: "simple",
      Result: "success",
      NRestarts: 0,
      ExecMainStartTimestamp: "Thu 2026-01-01 09:00:00 UTC",
      Id: "shop.service",
      ActiveState: "active",
      SubState: "running",
      ...shown,
    };
    const properties = Object.entries(unit).map((pair) => pair.join("="));
    const list = failed.map((name) => `${name}.service loaded failed failed A unit`);

    return {
      "tools/systemctl": `#!/bin/sh\n[ "$1" = show ] && echo '${properties.join("\n")}' || echo '${list.join("\n")}'\n`,
    };
  }

  const watchUnits = () => watching(["systemd"], systemctl([]), { runsSystemd: true });

  it("still sees a failed unit when five more fail", async () => {
    const app = watchUnits();

    await app.look();
    app.write(systemctl(["web"]));
    await app.look();
    app.write(systemctl(["a", "b", "c", "d", "e", "web"]));

    const { raised } = await app.look();

    expect(Object.keys(raised)).toHaveLength(6);
    expect(raised["systemd:web.service"]).toBe("major");
  });

  it.each([
    [[], { NRestarts: 30 }, ["shop.service keeps restarting (30 restarts in 5 min)"]],
    [[], { NRestarts: 30, SubState: "auto-restart" }, []],
    [
      ["shop"],
      { ActiveState: "failed", Result: "oom-kill" },
      ["shop.service was killed for lack of memory (failed)"],
    ],
  ])("judges %j with %j", async (failed, shown, titles) => {
    const app = watchUnits();

    await app.look();
    app.write(systemctl(failed, shown));

    expect((await app.look()).titles).toEqual(titles);
  });

  it("notes when a unit was restarted", async () => {
    const app = watchUnits();

    await app.look();
    app.write(systemctl([], { ExecMainStartTimestamp: "Fri 2026-01-02 10:00:00 UTC" }));

    expect((await app.look()).events).toEqual([
      { kind: "restart", title: "shop.service restarted", at: Date.parse("2026-01-02T10:00Z") },
    ]);
  });
});
