import { laravel } from "../stacks/laravel.js";
import { ADMIN_ROUTES, adminRouter, node } from "../stacks/node.js";
import { python } from "../stacks/python.js";
import type { Scenario } from "./scenario.js";
import { commitSearchView } from "./silent.js";

/** Nothing is wrong. Some are the innocent twins of a fault. */
export const HEALTHY: Scenario[] = [
  {
    name: "healthy-laravel",
    stack: laravel,
    plant: () => undefined,
  },
  {
    name: "healthy-python",
    stack: python,
    plant(app) {
      app.chore(90);
    },
  },
  {
    name: "healthy-guarded-route",
    stack: node,
    plant(app) {
      app.commit("Extend the back office", 90, {
        "src/routes/admin.js": adminRouter([...ADMIN_ROUTES, "customers"]),
      });
    },
  },
  {
    name: "healthy-bound-query",
    stack: python,
    plant(app) {
      const query = '"SELECT id FROM products WHERE name = %s LIMIT 50", [term]';

      commitSearchView(app, "find_products", query);
    },
  },
  {
    name: "healthy-alarming-words",
    stack: node,
    plant(app) {
      for (let minutesAgo = 300; minutesAgo > 0; minutesAgo -= 30) {
        app.log(minutesAgo, "info", "Import finished with 0 errors and 0 failed rows");
        app.log(minutesAgo, "info", "GET /products/fatal-error-mug 200 in 31 ms");
      }
    },
  },
];
