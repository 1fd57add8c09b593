import { until } from "./programs.js";
import type { Stack } from "./stack.js";

export interface Fault {
  name: string;
  /** Gives what mends it. The stack's `world` is put back anyway. */
  cause(stack: Stack): Promise<(() => Promise<unknown>) | undefined>;
  withinMinutes: number;
  severity: "minor" | "major";
  title: RegExp;
  /** What the first message must also say. */
  says: RegExp[];
}

const ADD_NOTE = `from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("store", "0001_initial")]
    operations = [migrations.AddField("Order", "note", models.TextField(null=True))]
`;

async function nothing() {}

export const FAULTS: Fault[] = [
  {
    name: "application dead",
    withinMinutes: 5,
    severity: "major",
    title: /application server is down/,
    says: [/of requests/, /Nothing points to a commit/],

    async cause({ shop }) {
      await shop.killServer();

      return shop.restartServer;
    },
  },
  {
    name: "database stopped",
    withinMinutes: 5,
    severity: "major",
    title: /PostgreSQL .* (down|unreachable|cannot be reached)/,
    says: [/of requests/, /Nothing points to a commit/],
    cause: ({ postgres }) => postgres.shutDown(),
  },
  {
    name: "Redis stopped",
    withinMinutes: 5,
    severity: "major",
    title: /Redis .*(down|unreachable|cannot be reached)/,
    says: [/POST \/checkout/],

    async cause({ redis, shop }) {
      const start = await redis.shutDown();

      return () => start().then(shop.restartWorker);
    },
  },
  {
    name: "bad deploy",
    withinMinutes: 5,
    severity: "major",
    title: /KeyError: 'coupon'/,
    says: [
      /POST \/checkout/,
      /store\/pricing\.py:2/,
      /Suspect: \w{7} "Take coupons off the total"/,
    ],

    async cause({ shop }) {
      const pricing = shop.read("store/pricing.py").replace('["items"])', '$& - cart["coupon"]');
      const guilty = await shop.commit("Take coupons off the total", {
        "store/pricing.py": pricing,
      });

      await shop.commit("Reword the receipt", {
        "store/tasks.py": shop.read("store/tasks.py").replace("sent", "mailed"),
      });
      await shop.restartServer();

      return () => shop.git("revert", "--no-edit", guilty).then(shop.restartServer);
    },
  },
  {
    name: "pending migration",
    withinMinutes: 5,
    severity: "major",
    title: /migration/,
    says: [/POST \/checkout/, /0002_order_note/, /manage\.py migrate/],

    async cause({ shop }) {
      await shop.commit("Let an order carry a note", {
        "store/models.py": `${shop.read("store/models.py")}    note = models.TextField(null=True)\n`,
        "store/migrations/0002_order_note.py": ADD_NOTE,
      });
      await shop.restartServer();

      return () => shop.python("manage.py", "migrate");
    },
  },
  {
    name: "latency",
    withinMinutes: 25,
    severity: "major",
    title: /takes [\d.]+ s, usually/,
    says: [/GET \/products/],

    async cause({ world }) {
      world.warehouseMs = 3000;
    },
  },
  {
    name: "worker dead",
    withinMinutes: 10,
    severity: "major",
    title: /RQ.*default/,
    says: [/worker/],

    async cause({ shop, world, visitors }) {
      await shop.killWorker();
      world.checkOut = visitors.checkOut;

      return shop.restartWorker;
    },
  },
  {
    name: "job stopped",
    withinMinutes: 25,
    severity: "major",
    title: /invoices/,
    says: [/invoices\.log/],

    async cause({ world }) {
      world.runJob = nothing;
    },
  },
  {
    name: "long lock",
    withinMinutes: 5,
    severity: "major",
    title: /lock on store_order/,
    says: [/LOCK TABLE store_order/, /pg_terminate_backend/],

    async cause({ shop, world, visitors, clock, sql }) {
      const archive = await shop.startScript("archive");
      const waiters = () => sql("SELECT count(*) FROM pg_locks WHERE NOT granted");

      // Each buyer gives up after half a minute.
      world.checkOut = async () => {
        const [before, patience] = [await waiters(), new AbortController()];
        const visit = visitors.checkOut(patience.signal).catch(nothing);

        await until(async () => (await waiters()) !== before);
        clock.advance(30_000);
        patience.abort();
        await visit;
        await visitors.visit("/health/");
      };

      return archive.kill;
    },
  },
  {
    name: "connections used up",
    withinMinutes: 5,
    severity: "major",
    title: /connections/,
    says: [/of requests/],
    cause: async ({ shop }) => (await shop.startScript("export")).kill,
  },
  {
    name: "password guessing",
    withinMinutes: 5,
    severity: "minor",
    title: /failed logins from 203\.0\.113\.7/,
    says: [/Block the address/],

    async cause({ world, visitors }) {
      world.browse = async (minute) => {
        await visitors.browse(minute);

        for (let guess = 0; guess < 8; guess++) {
          await visitors.visit("/login/", { form: `password=${guess}`, from: "203.0.113.7" });
        }
      };
    },
  },
  {
    name: "certificate ending",
    withinMinutes: 5,
    severity: "minor",
    title: /certificate that ends in [45] days/,
    says: [/Renew it/],

    async cause({ nginx }) {
      await nginx.installCertificate(5);

      return () => nginx.installCertificate(80);
    },
  },
  {
    name: "traffic gone",
    withinMinutes: 20,
    severity: "major",
    title: /Traffic has stopped/,
    says: [/DNS/],

    async cause({ world }) {
      Object.assign(world, { browse: nothing, checkOut: nothing });
    },
  },
];
