import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { groupsOf, NOW, readLog, wordFor } from "./support.js";

const UTC = "2027-03-10T08:15:30.000Z";
const LOCAL = new Date(2027, 2, 10, 8, 15, 30).toISOString();

describe("level, time and message", () => {
  // biome-ignore format: one format to a row
  test.each([
    ["pino", '{"level":50,"time":1804666530000,"pid":7,"msg":"disk full"}', "error", UTC, "disk full"],
    ["winston", '{"level":"warn","message":"disk full","timestamp":"2027-03-10T08:15:30Z"}', "warning", UTC, "disk full"],
    ["zap", '{"level":"error","ts":1804666530.0,"msg":"save","error":"disk full"}', "error", UTC, "save: disk full"],
    ["Monolog JSON", '{"message":"disk full","level":500,"datetime":"2027-03-10T09:15:30+01:00"}', "fatal", UTC, "disk full"],
    ["journald", '{"MESSAGE":"disk full","PRIORITY":"3","SYSLOG_IDENTIFIER":"db"}', "error", undefined, "db: disk full"],
    ["cut JSON", '{"level":"error","msg":"disk full","detail":"abc', "error", undefined, "disk full"],
    ["Docker", '{"log":"ERROR disk full\\n","stream":"stderr","time":"2027-03-10T08:15:30.000000001Z"}', "error", UTC, "disk full"],
    ["containerd", '2027-03-10T08:15:30Z stdout F {"level":"warn","msg":"disk full"}', "warning", UTC, "disk full"],
    ["Compose", "web-1  | 2027-03-10T08:15:30Z ERROR disk full", "error", UTC, "disk full"],
    ["logfmt", 'time=2027-03-10T08:15:30Z level=error msg="disk full" id=7', "error", UTC, "disk full"],
    ["Laravel", '[2027-03-10 08:15:30] production.ERROR: disk full {"userId":7} []', "error", LOCAL, "disk full"],
    ["Monolog", "[2027-03-10T08:15:30.000000+00:00] app.CRITICAL: disk full [] []", "fatal", UTC, "disk full"],
    ["PHP", "[10-Mar-2027 08:15:30 UTC] PHP Fatal error:  disk full", "fatal", UTC, "disk full"],
    ["nginx", '2027/03/10 08:15:30 [crit] 31#31: *9 disk full, client: 10.0.0.1, server: shop', "fatal", LOCAL, "disk full"],
    ["access log", '10.0.0.1 - ann [10/Mar/2027:03:15:30 -0500] "GET /a HTTP/1.1" 502 9 "-" "curl"', "error", UTC, "GET /a returned 502"],
    ["Apache", "[Wed Mar 10 08:15:30.000000 2027] [core:error] [pid 7] disk full", "error", LOCAL, "disk full"],
    ["syslog", "Mar 10 08:15:30 web sshd[7]: error: disk full", "error", LOCAL, "sshd: disk full"],
    ["rsyslog", "2027-03-10T08:15:30+00:00 web kernel: Out of memory: Killed process 7", "fatal", UTC, "kernel: Out of memory: Killed process <*>"],
    ["syslog priority", "<12>Mar 10 08:15:30 web cron[7]: disk full", "warning", LOCAL, "disk full"],
    ["Python", "2027-03-10 08:15:30,000 - shop - ERROR - disk full", "error", LOCAL, "shop: disk full"],
    ["Python default", "WARNING:shop.jobs:disk full", "warning", undefined, "disk full"],
    ["Spring", "2027-03-10 08:15:30.000 ERROR 7 --- [nio-80-exec-1] c.a.shop.Orders   : disk full", "error", LOCAL, "Orders: disk full"],
    ["Logback", "08:15:30.000 [main] WARN  com.acme.Orders - disk full", "warning", undefined, "disk full"],
    ["Postgres", "2027-03-10 08:15:30.000 UTC [7] ann@shop FATAL:  disk full", "fatal", UTC, "disk full"],
    ["Postgres LOG", "2027-03-10 08:15:30 UTC [7] LOG:  checkpoint failed", "info", UTC, "checkpoint failed"],
    ["MySQL", "2027-03-10T08:15:30.000000Z 0 [Warning] [MY-010068] [Server] disk full", "warning", UTC, "disk full"],
    ["Rails", "E, [2027-03-10T08:15:30.000000 #7] ERROR -- : disk full", "error", LOCAL, "disk full"],
    ["Rails response", "Completed 500 Internal Server Error in 5ms", "error", undefined, "Completed <*> Internal Server Error in <*>"],
    ["glog", "E0310 08:15:30.000000       7 disk.go:12] disk full", "error", LOCAL, expect.stringMatching(/disk full$/)],
    ["logcat", "03-10 08:15:30.000  170  239 W Storage: disk full", "warning", LOCAL, "Storage: disk full"],
    ["Nest", "[Nest] 7  - 03/10/2027, 8:15:30 AM   ERROR [Orders] disk full", "error", LOCAL, "Orders: disk full"],
    ["short year", "27/03/10 08:15:30 INFO storage.Disks: disk full", "info", LOCAL, "disk full"],
    ["compact", "270310 081530 14 WARN dfs.Node$Writer: disk full", "warning", LOCAL, "disk full"],
    ["pipes", "20270310-8:15:30:000|Disk_Watch|300|disk full", "info", LOCAL, "disk full"],
    ["columns first", "- 18046 2027.03.10 R1-N0 2027-03-10-08.15.30.000000 R1-N0 RAS DISK FATAL disk full", "fatal", LOCAL, expect.stringMatching(/^(\w+: )?disk full$/)],
    ["epoch column", "4711 node-2 unix.hw change 1804666530 1 disk full", "info", UTC, "<*> disk full"],
    ["level first", "[ERROR] 2027-03-10 08:15:30 disk full", "error", LOCAL, "disk full"],
    ["plain", "ERROR: disk full", "error", undefined, "disk full"],
    ["prose", "backup from 2027-03-10 08:15:30 is ready", "info", undefined, "backup from <*> is ready"],
  ])("%s", async (_format, line, level, time, template) => {
    // The second line is recognised by its shape, and must give the same.
    const groups = await groupsOf([line, line]);

    expect(groups).toMatchObject([{ level, template, count: 2, sample: line }]);
    expect([groups[0].first_at, groups[0].last_at]).toEqual([time, time]);
  });

  test.each([
    "2027-03-10 08:15:30 INFO retried after ERROR from upstream",
    "2027-03-10 08:15:30 served /error.html",
    "finished with 0 errors, error=nil, no error",
    '{"level":"info","msg":"ERROR is only a word here"}',
  ])("%s is no error", async (line) => {
    expect(await groupsOf([line])).toMatchObject([{ level: "info" }]);
  });

  test.each([
    ['{"level":30,"msg":"done"}', '{"level":50,"msg":"done"}'],
    [
      '::1 - - [10/Mar/2027:08:15:30 +0000] "GET / HTTP/1.1" 200 9',
      '::1 - - [10/Mar/2027:08:15:30 +0000] "GET / HTTP/1.1" 500 9',
    ],
    ["<14>Mar 10 08:15:30 web app[7]: done", "<11>Mar 10 08:15:30 web app[7]: done"],
    ["0 errors, 0 error", "0 errors, 12 error"],
    ["I0310 08:15:30.1 7 a.go:1] done", "E0310 08:15:30.1 7 a.go:1] done"],
    ["\x1b[32mINFO\x1b[0m done", "\x1b[31mERROR\x1b[0m done"],
  ])("a level in digits is read on every line: %s", async (calm, bad) => {
    expect(await groupsOf([calm, calm, bad, calm, bad])).toMatchObject([
      { level: "error", count: 2 },
      { level: "info", count: 3 },
    ]);
  });

  test.each([
    ["ISO", (date) => date.toISOString()],
    ["trimmed fractions", (date) => date.toISOString().replace(/\.?0*Z/, "Z")],
    ["an offset", (date) => `${new Date(+date + 19_800_000).toISOString().slice(0, -1)}456+05:30`],
    ["no padding", (date) => date.toISOString().replace(/([T:])0(\d)/g, "$1$2")],
    ["epoch", (date) => `${+date}`],
  ])("each line's own time is read: %s", async (_format, write) => {
    const dates = Array.from({ length: 400 }, (_, index) => new Date(NOW - index * 21_910));
    const lines = dates.map((date, index) => `${write(date)} INFO ${wordFor(index % 200)} 1`);
    const groups = await groupsOf(lines);

    expect([
      ...groups.map(({ last_at }) => last_at),
      ...groups.map(({ first_at }) => first_at),
    ]).toEqual(dates.map((date) => date.toISOString()));
  });

  test("a date without a year is in the past", async () => {
    const [group] = await groupsOf(["Dec 31 23:00:00 web app[7]: done"]);

    expect(group.first_at).toBe(new Date(2026, 11, 31, 23).toISOString());
  });
});

describe("files as they really are", () => {
  const lines = [
    "2027-03-10T08:15:30Z ERROR café 1 closed",
    "2027-03-10T08:15:31Z ERROR café 2 closed",
  ];
  const clean = `${lines.join("\n")}\n`;

  test.each([
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["a BOM", `\uFEFF${clean}`],
    ["colours", clean.replaceAll("ERROR", "\x1b[1;31mERROR\x1b[0m")],
    ["no last line break", clean.trimEnd()],
    ["gzip", gzipSync(clean)],
    ["UTF-16", Buffer.from(`\uFEFF${clean}`, "utf16le")],
    ["gzip in two members", Buffer.concat(lines.map((line) => gzipSync(`${line}\n`)))],
    ["a hole of NULs", "\0".repeat(3_000_000) + clean],
  ])("%s changes nothing", async (_kind, content) => {
    expect(await readLog(content)).toEqual(await readLog(clean));
  });

  test("a crash in the middle of a progress bar is seen, at its line", async () => {
    const content = "INFO importing\n10%\r20%\rTypeError: no row\nFATAL stopped\n";

    expect(await groupsOf(content, { level: "error" })).toMatchObject([
      { template: "stopped", first_line: 3 },
      { template: "TypeError: no row", first_line: 2 },
    ]);
  });

  test("a stray byte spoils only itself", async () => {
    const content = Buffer.concat([
      Buffer.from("ERROR bad "),
      Buffer.of(0xff),
      Buffer.from(" byte\n"),
    ]);

    expect(await groupsOf(content)).toMatchObject([{ sample: "ERROR bad \uFFFD byte" }]);
  });

  test.each(["a", "[", "a.", "a/", '"', " ", "1:", "a=", "a@", "a::"])(
    "a huge line of %j is cut, and the next is read",
    async (filler) => {
      const huge = filler.repeat(1_500_000);
      const groups = await groupsOf([`ERROR big ${huge}`, "FATAL next", `x${huge}`]);

      expect(groups.slice(0, 2)).toMatchObject([{ first_line: 2 }, { level: "error" }]);
      expect(JSON.stringify(groups).length).toBeLessThan(4000);
    },
  );
});
