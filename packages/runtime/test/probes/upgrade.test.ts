import { join } from "node:path";
import { openStore } from "@watch/store";
import { serveOnLoopback } from "@watch/testing/loopback";
import { expect, it, onTestFinished } from "vitest";
import { CALM_HOST, watchHealth, watchProbe } from "./support.js";

async function storeOf(dir) {
  const store = await openStore(join(dir, ".watchd/watchd.db"));

  onTestFinished(() => store.close());

  return store;
}

/** As format 1 stored it, with no word of the check that raised it. */
function putOldFinding(store, key, { state = "open", ...more } = {}) {
  const at = Date.now() - 60_000;
  const times = { openedAt: at, lastSeenAt: at, toldAt: at };
  const details = {
    ...times,
    detail: "",
    source: "probe",
    isNew: false,
    relapses: 0,
    returns: 0,
    runId: null,
    ...more,
  };

  return store.findings.put({
    agent: "probe",
    host: "local",
    key,
    title: key,
    severity: "major",
    state,
    changedAt: at,
    details,
  });
}

it("gives each old finding to the check that raises its key", async () => {
  const disk = { ...CALM_HOST.disk, used_percent: 97 };
  const { dir, look } = await watchHealth({}, { readHost: () => ({ disk }) });
  const store = await storeOf(dir);

  for (const key of ["disk:/", "memory", "log:0123456789"]) {
    await putOldFinding(store, key);
  }

  const { findings } = await look();

  // Memory is fine, and no log was found.
  expect(findings.map(({ key }) => key).sort()).toEqual(["disk:/", "log:0123456789"]);
  expect(findings.find(({ key }) => key === "disk:/").check).toBe("disk");
});

it("carries on from the state that the script saved", async () => {
  const settings = {
    commands: { "systemd:failed": ["printf", "%s.service loaded failed failed\\n", "motd", "web"] },
    introspect_allowlist: ["systemd:failed"],
  };
  const { dir, look } = await watchHealth(
    {},
    { settings, readHost: () => ({ container: { oom_kills: 3 } }) },
  );
  const probeState = {
    errors: [],
    oom_kills: 2,
    systemd: { "motd.service": true },
    commands: { "systemd:failed": [] },
  };

  await (await storeOf(dir)).state.put(
    { kind: "bookmark", host: "local", name: "probe" },
    { probeState },
  );

  expect((await look()).open).toEqual({
    "memory:killed": "major",
    "systemd:motd.service": "minor",
    "systemd:web.service": "major",
  });
});

it("titles a 500 with its route and status, and keeps it muted under its new key", async () => {
  const time = new Date()
    .toUTCString()
    .replace(/^\w+, (\d+) (\w+) (\d+) (\S+).*/, "$1/$2/$3:$4 +0000");
  const line = `203.0.113.9 - - [${time}] "GET /checkout HTTP/1.1" 500 12 "-" "curl/8"\n`;
  const { dir, look } = await watchHealth({ "logs/access.log": line });

  await putOldFinding(await storeOf(dir), "log:6d7b100c42", {
    state: "snoozed",
    snoozedUntil: "forever",
  });

  const run = await look();

  expect(run.verdict).toBe("all_clear");
  expect(run.findings).toContainEqual(
    expect.objectContaining({ title: "GET /checkout returned 500", state: "snoozed" }),
  );
});

it("takes a page that was read in the wrong charset for no change", async () => {
  const server = await serveOnLoopback((_request, response) => response.end("möglich"));

  onTestFinished(() => server.close());

  const { dir, look } = await watchProbe(
    `probe: builtin:page\nprobe_args: { url: "${server.url}" }`,
    {},
    { settings: { fetch: { allow_hosts: ["127.0.0.1"] } } },
  );
  const { state } = await storeOf(dir);
  const key = { kind: "bookmark", host: "local", name: "probe" };

  await look();

  const { subject } = (await state.get(key)).probeState;

  await state.put(key, { probeState: { subject, digest: "0", lines: ["m\uFFFDglich"] } });

  expect(await look()).toMatchObject({ open: {}, result: expect.stringContaining("First look") });
});
