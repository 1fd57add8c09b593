import { type Run, type Watch, WatchError } from "@watch/runtime";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { HistoryPage } from "../pages/history.js";
import { InboxPage } from "../pages/inbox.js";
import { OverviewPage } from "../pages/overview.js";
import { PERIODS_IN_DAYS, PortfolioPage } from "../pages/portfolio.js";
import { RunPage } from "../pages/run.js";
import { STRIP_RUNS } from "../parts/agents.js";
import { isRunStatus } from "../parts/labels.js";
import { respondWithPage } from "../respond.js";
import type { Site } from "../view.js";

const HISTORY_PAGE_RUNS = 50;
const INBOX_PLANS = 50;
const INBOX_UNRATED = 20;
const DEFAULT_PERIOD_DAYS = 30;

export function findRun(watch: Watch, idPrefix: string): Promise<Run> {
  return watch.show(idPrefix).catch((error) => {
    const isMissing = error instanceof WatchError && error.code === "usage";

    throw isMissing ? new HTTPException(404, { message: error.message }) : error;
  });
}

export function pageRoutes({ watch, base }: Site): Hono {
  const app = new Hono();
  const readView = async (recentRuns = 1) => ({ base, status: await watch.status({ recentRuns }) });

  app.get("/", async (context) => {
    const view = await readView(STRIP_RUNS);

    return respondWithPage(context, view, <OverviewPage findings={await watch.findings()} />);
  });

  app.get("/inbox", async (context) => {
    const plans = await watch.runs({ status: "pending", limit: INBOX_PLANS });
    const awaiting = await watch.runs({ awaitsRating: true, limit: INBOX_UNRATED });
    const unrated = awaiting.filter(({ status }) => status !== "pending");

    return respondWithPage(
      context,
      await readView(),
      <InboxPage plans={plans} unrated={unrated} />,
    );
  });

  app.get("/runs", async (context) => {
    const agent = context.req.query("agent") || undefined;
    const status = context.req.query("status") || undefined;
    const before = context.req.query("before") || undefined;

    if (status !== undefined && !isRunStatus(status)) {
      throw new HTTPException(400, { message: `"${status}" is not a run's status.` });
    }

    const found = await watch.runs({ agent, status, before, limit: HISTORY_PAGE_RUNS + 1 });
    const page = (
      <HistoryPage
        runs={found.slice(0, HISTORY_PAGE_RUNS)}
        query={{ agent, status, before }}
        hasOlder={found.length > HISTORY_PAGE_RUNS}
      />
    );

    return respondWithPage(context, await readView(), page);
  });

  app.get("/runs/:id", async (context) => {
    const run = await findRun(watch, context.req.param("id"));
    const events = await watch.timeline(run.id);

    return respondWithPage(context, await readView(), <RunPage run={run} events={events} />);
  });

  app.get("/portfolio", async (context) => {
    const days = Number(context.req.query("days") ?? DEFAULT_PERIOD_DAYS);

    if (!PERIODS_IN_DAYS.includes(days)) {
      throw new HTTPException(400, { message: `The days must be ${PERIODS_IN_DAYS.join(", ")}.` });
    }

    const costs = await watch.costs({ days });
    const page = <PortfolioPage portfolio={await watch.portfolio()} costs={costs} days={days} />;

    return respondWithPage(context, await readView(), page);
  });

  return app;
}
