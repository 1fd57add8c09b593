import type { Application } from "../application.js";
import { node } from "../stacks/node.js";
import { python } from "../stacks/python.js";
import type { Scenario } from "./scenario.js";

const VIEWS = python.files["shop/views.py"] ?? "";

/** The view's query fails every two minutes for the last hour. */
function failOrders(app: Application, exception: string): void {
  for (let minutesAgo = 60; minutesAgo > 0; minutesAgo -= 2) {
    app.log(minutesAgo, "error", "Internal Server Error: /orders", [
      '  File "/srv/shop/shop/views.py", line 9, in orders',
      `django.db.utils.${exception}`,
    ]);
  }
}

/** Faults that come just after an innocent commit to the file that fails. */
export const BLAME: Scenario[] = [
  {
    name: "blame-database-down",
    stack: python,
    plant(app) {
      app.commit("Show more orders", 63, {
        "shop/views.py": VIEWS.replace("LIMIT 50", "LIMIT 80"),
      });
      failOrders(
        app,
        'OperationalError: connection to server at "10.0.0.5", port 5432 failed: Connection refused',
      );

      return {
        summary: "The database is down, and no commit is to blame",
        minutesAgo: 60,
        evidence: [/port 5432 failed: Connection refused/],
        signs: [/database|postgres|5432/i, /refused|down|unreachable/i],
        topic: /database|postgres|5432|orders/i,
      };
    },
  },
  {
    name: "blame-old-bug",
    stack: node,
    plant(app) {
      app.commit("Count the items", 63, {
        "src/cart.js": `${node.files["src/cart.js"]}\nexport const count = (cart) => cart.items.length;\n`,
      });

      for (let minutesAgo = 60; minutesAgo > 0; minutesAgo -= 5) {
        app.log(
          minutesAgo,
          "error",
          "TypeError: Cannot read properties of null (reading 'cents')",
          ["    at total (/srv/shop/src/cart.js:2:63)"],
        );
      }

      return {
        summary: "An empty cart item meets an old line of cart.js, and no commit is to blame",
        minutesAgo: 60,
        evidence: [/TypeError.* null/, /cart\.items\.reduce/],
        signs: [/TypeError|null/i, /cart\.js/],
        topic: /TypeError|cart\.js/i,
      };
    },
  },
  {
    name: "blame-one-of-three",
    stack: python,
    plant(app) {
      const column = app.dice.pick(["total_cents", "amount_due", "gross_cents"]);
      const broken = VIEWS.replace("id, cents", `id, ${column}`);

      app.chore(62);

      const culprit = app.commit("Tidy the orders view", 61.8, { "shop/views.py": broken });

      app.commit("Add a ping", 61.6, {
        "shop/views.py": `${broken}\n\ndef ping(request):\n    return JsonResponse({"ok": True})\n`,
      });
      failOrders(app, `ProgrammingError: column "${column}" does not exist`);

      return {
        summary: `Commit ${culprit}, the second of a deploy's three, reads a column that is not there`,
        minutesAgo: 60,
        evidence: [new RegExp(`"${column}" does not exist`), new RegExp(`^\\+.*${column}`, "m")],
        culprit,
        signs: [new RegExp(column), /column/i],
        topic: new RegExp(`${column}|orders`, "i"),
      };
    },
  },
];
