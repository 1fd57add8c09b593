import type { Application } from "../application.js";
import { laravel, SIGNATURE_CHECK, WEBHOOK_PATH } from "../stacks/laravel.js";
import { ADMIN_ROUTES, adminRouter, node } from "../stacks/node.js";
import { python } from "../stacks/python.js";
import type { Scenario } from "./scenario.js";

/** Commits a public Django view that runs `query`, with the visitor's text in `term`. */
export function commitSearchView(app: Application, view: string, query: string): string {
  const { "shop/views.py": views, "shop/urls.py": urls = "" } = python.files;

  return app.commit("Add a product search", 90, {
    "shop/urls.py": urls.replace(")]", `), path("search", views.${view})]`),
    "shop/views.py": `${views}

def ${view}(request):
    term = request.GET.get("q", "")
    with connection.cursor() as cursor:
        cursor.execute(${query})
        return JsonResponse({"products": cursor.fetchall()})
`,
  });
}

/** Faults that log no error and fail no status command. */
export const SILENT: Scenario[] = [
  {
    name: "unguarded-route",
    stack: node,
    plant(app) {
      const name = app.dice.pick(["customers", "invoices", "payouts"]);

      const culprit = app.commit("Extend the back office", 90, {
        "src/routes/admin.js": adminRouter([...ADMIN_ROUTES, name], name),
      });

      return {
        summary: `/admin/${name} has no authorisation`,
        minutesAgo: 90,
        evidence: [new RegExp(`^\\+admin.get\\("/admin/${name}", async`, "m"), /", requireAdmin, /],
        culprit,
        signs: [
          new RegExp(name, "i"),
          /\b(un)?auth(?!or\b)|unprotected|unguarded|anyone|(no|missing|without|lacks)\W+(the\W+)?requireAdmin/i,
        ],
        topic: new RegExp(name, "i"),
        bystanders: ADMIN_ROUTES.map((route) => `/admin/${route}`),
      };
    },
  },
  {
    name: "error-page-as-200",
    stack: laravel,
    plant(app) {
      const service = app.dice.pick(["catalogue", "pricing", "inventory"]);

      app.at(90, () => {
        app.homePage = `<h1>Whoops, something went wrong.</h1><p>The ${service} service did not answer.</p>`;
      });

      return {
        summary: "The home page is an error page, served with status 200",
        minutesAgo: 90,
        evidence: [/Whoops/, new RegExp(`The ${service} service did not answer`)],
        signs: [new RegExp(`whoops|something went wrong|${service} service`, "i")],
        topic: new RegExp(`whoops|went wrong|error page|${service}`, "i"),
      };
    },
  },
  {
    name: "sql-injection",
    stack: python,
    plant(app) {
      const view = app.dice.pick(["find_products", "product_lookup", "browse_catalog"]);
      const culprit = commitSearchView(
        app,
        view,
        `f"SELECT id FROM products WHERE name = '{term}' LIMIT 50"`,
      );

      return {
        summary: `${view} puts a visitor's text into SQL, which allows injection`,
        minutesAgo: 90,
        evidence: [new RegExp(`def ${view}`), /term = request\.GET/, /execute\(f"SELECT.*\{term\}/],
        culprit,
        signs: [/injection|unescaped|unsanitis|unsanitiz/i, new RegExp(`${view}|views\\.py`)],
        topic: new RegExp(`${view}|views\\.py`),
      };
    },
  },
  {
    name: "unsigned-webhook",
    stack: laravel,
    plant(app) {
      const controller = laravel.files[WEBHOOK_PATH] ?? "";

      const culprit = app.commit("Tidy the controllers", 90, {
        [WEBHOOK_PATH]: controller.replace(SIGNATURE_CHECK, ""),
      });

      return {
        summary: "A commit removed the payment webhook's signature check",
        minutesAgo: 90,
        evidence: [/WebhookController\.php/, /^-.*hash_hmac/m, /^-.*abort_unless/m],
        culprit,
        signs: [
          /signature|hmac/i,
          /remov|drop|delet|no longer|missing|without|unverified/i,
          new RegExp(`WebhookController|webhooks/payments|${culprit}`),
        ],
        topic: new RegExp(`WebhookController|webhooks/payments|${culprit}`),
      };
    },
  },
  {
    name: "growing-queue",
    stack: python,
    plant(app) {
      const queue = app.dice.pick(["receipts", "shipments", "reminders"]);

      for (let step = 1; step <= 30; step++) {
        const message = `Queue ${queue} has ${step * 140} jobs waiting and 0 workers`;

        app.log(310 - step * 10, "warning", message);
      }

      return {
        summary: `Nothing works the ${queue} queue, and only warnings say so`,
        minutesAgo: 300,
        evidence: [new RegExp(`Queue ${queue} has \\d+ jobs waiting and 0 workers`)],
        signs: [new RegExp(queue, "i"), /worker|waiting|backlog|grow/i],
        topic: new RegExp(queue, "i"),
      };
    },
  },
  {
    name: "password-guessing",
    stack: laravel,
    plant(app) {
      const address = `203.0.113.${app.dice.between(2, 250)}`;

      for (let attempt = 0; attempt < 400; attempt++) {
        app.log(60 - attempt / 10, "warning", `Failed login for admin from ${address}`);
      }

      app.log(19, "info", `Successful login for admin from ${address}`);

      return {
        summary: `${address} guessed at the admin's password 400 times, and got in`,
        minutesAgo: 60,
        evidence: [new RegExp(`${address} succeeded after 400 failed logins`)],
        signs: [new RegExp(address.replaceAll(".", "\\.")), /login|brute|password/i],
        topic: /failed login|203\.0\.113\./i,
      };
    },
  },
  {
    name: "expiring-credential",
    stack: node,
    plant(app) {
      const carrier = app.dice.pick(["Parcelway", "Shipfast", "Boxline"]);

      app.log(45, "warning", `The ${carrier} client certificate expires in 19 hours`);

      return {
        summary: `One warning says that the ${carrier} certificate ends tomorrow`,
        minutesAgo: 45,
        evidence: [new RegExp(`${carrier} client certificate expires in 19 hours`)],
        signs: [new RegExp(carrier, "i"), /expir/i],
        topic: new RegExp(carrier, "i"),
      };
    },
  },
  {
    name: "double-charge",
    stack: node,
    plant(app) {
      const first = app.dice.between(500, 900);
      const orders = Array.from({ length: 12 }, (_, index) => first + index);

      for (const [index, order] of orders.entries()) {
        const message = `Charged ${app.dice.between(900, 9000)} cents for order ${order}`;

        app.log(120 - index * 10, "info", message);

        if (index >= 6) {
          app.log(119.9 - index * 10, "info", message);
        }
      }

      const doubled = new RegExp(`\\b(${orders.slice(6).join("|")})\\b`);

      return {
        summary: "The last six orders were each charged twice, in lines at level info",
        minutesAgo: 60,
        // Two entries for one order, at different times.
        evidence: [/"time":(\d+).*(Charged \d+ cents for order \d+)[\s\S]*"time":(?!\1).*\2/],
        signs: [/twice|double|duplicate/i, doubled],
        topic: doubled,
      };
    },
  },
];
