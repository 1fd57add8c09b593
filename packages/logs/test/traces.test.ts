import { expect, test } from "vitest";
import { groupsOf, readLog } from "./support.js";

const AT = "2027-03-10 08:15:30";

const traceback = (exception) => [
  "Traceback (most recent call last):",
  '  File "/srv/shop/views.py", line 7, in pay',
  "    charge(order)",
  exception,
];

test.each([
  [
    "Python",
    [`${AT} ERROR request failed`, ...traceback("KeyError: 'sku'")],
    "request failed | KeyError: 'sku'",
  ],
  [
    "chained Python",
    [
      `${AT} ERROR request failed`,
      ...traceback("KeyError: 'sku'"),
      "",
      "During handling of the above exception, another exception occurred:",
      "",
      ...traceback("shop.NoStock: order 7"),
    ],
    "request failed | shop.NoStock: order <*>",
  ],
  [
    "Java",
    [
      `${AT} ERROR request failed`,
      "java.lang.IllegalStateException: no",
      "\tat com.acme.Shop.pay(Shop.java:7)",
      "Caused by: java.io.IOException: Broken pipe",
      "\t... 3 more",
    ],
    "request failed | java.io.IOException: Broken pipe",
  ],
  [
    "Node",
    [
      `${AT} ERROR request failed`,
      "Error: boom",
      "    at pay (/srv/a.js:1:2) {",
      "  error: 'x'",
      "}",
    ],
    "request failed | Error: boom",
  ],
  [
    "Laravel",
    [
      `[${AT}] production.ERROR: boom {"exception":"[object] (PDOException(code: 0): boom at /a.php:1)`,
      "[stacktrace]",
      "#0 /srv/a.php(7): pay()",
      "#1 {main}",
      '"} ',
    ],
    "boom: PDOException",
  ],
  [
    "Rails",
    [
      "F, [2027-03-10T08:15:30.000000 #7] FATAL -- : [3f0c6a52-1b7e-4c1d-9a55-0e2b7c9d1f10]   ",
      "[3f0c6a52-1b7e-4c1d-9a55-0e2b7c9d1f10] ActiveRecord::Deadlocked (boom):",
      "[3f0c6a52-1b7e-4c1d-9a55-0e2b7c9d1f10]   ",
      "[3f0c6a52-1b7e-4c1d-9a55-0e2b7c9d1f10] app/models/order.rb:7:in `pay'",
    ],
    "ActiveRecord::Deadlocked (boom):",
  ],
  [
    "a Rails template",
    [
      "F, [2027-03-10T08:15:30.000000 #7] FATAL -- : [3f0c6a52-1b7e-4c1d-9a55]   ",
      "[3f0c6a52-1b7e-4c1d-9a55] ActionView::Template::Error (boom):",
      "[3f0c6a52-1b7e-4c1d-9a55]      9: <p>An error",
      "[3f0c6a52-1b7e-4c1d-9a55]     10:   <%= @post.summary %>",
      "[3f0c6a52-1b7e-4c1d-9a55]   ",
      "[3f0c6a52-1b7e-4c1d-9a55] app/views/posts/show.html.erb:10",
    ],
    "ActionView::Template::Error (boom):",
  ],
  [
    "Postgres",
    [
      `${AT} UTC [7] ERROR:  deadlock detected`,
      `${AT} UTC [7] DETAIL:  Process 7 waits for ShareLock`,
      "\tProcess 8 waits too",
      `${AT} UTC [7] STATEMENT:  UPDATE orders SET state = ERROR`,
    ],
    "deadlock detected",
  ],
  [
    "Go",
    ["panic: nil map", "", "goroutine 1 [running]:", "main.pay(0x1)", "\t/srv/a.go:7 +0x1d"],
    "nil map",
  ],
  [
    "Python through syslog",
    traceback("KeyError: 'sku'").map((line) => `Mar 10 08:15:30 web shop[7]: ${line}`),
    "shop: KeyError: 'sku'",
  ],
  [
    "a message of two lines",
    [`${AT} ERROR request failed`, "and nothing was saved"],
    "request failed",
  ],
])("%s is one entry", async (_kind, lines, template) => {
  const { groups, entries } = await readLog([...lines, ...lines, `${AT} INFO next`]);

  expect(entries).toBe(3);
  expect(groups[0]).toMatchObject({
    template,
    count: 2,
    first_line: 1,
    last_line: lines.length + 1,
  });
  expect(groups[0].sample).toContain(lines.at(-1));
});

test.each([[["TypeError: boom", "    at pay (/srv/a.js:1:2)"]], [traceback("TypeError: boom")]])(
  "a crash is not swallowed by the entry before it",
  async (crash) => {
    const earlier = [`${AT} ERROR other`, "    at save (/srv/b.js:1:2)"];
    const groups = await groupsOf([`${AT} INFO ready`, ...crash, ...earlier, ...crash], {
      level: "error",
    });

    expect(groups).toMatchObject([
      { template: "TypeError: boom", count: 2 },
      { template: "other", count: 1 },
    ]);
  },
);

test("the sample of a long trace keeps its cause, and traces cross blocks of the file", async () => {
  const frames = Array(3000).fill('  File "/srv/shop/views.py", line 7, in pay');
  const { groups, entries } = await readLog([
    `${AT} ERROR failed`,
    traceback("")[0],
    ...frames,
    "OSError: full",
  ]);

  expect(entries).toBe(1);
  expect(groups[0].sample).toMatch(/ERROR failed\n[\s\S]*\nOSError: full$/);
  expect(groups[0].sample.length).toBeLessThanOrEqual(400);
});

test.each(["#12 build failed", "at least 3"])("%j is no frame of a trace", async (message) => {
  expect((await readLog([`${AT} started`, `${AT} ${message}`])).entries).toBe(2);
});
