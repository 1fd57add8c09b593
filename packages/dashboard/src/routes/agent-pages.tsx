import type { Run, Watch } from "@watch/runtime";
import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { dayAfter } from "../format.js";
import { HistoryPage, type HistoryQuery, STATUS_FILTERS } from "../pages/history.js";
import { InboxPage } from "../pages/inbox.js";
import { PERIODS_IN_DAYS, PortfolioPage } from "../pages/portfolio.js";
import { RunPage } from "../pages/run.js";
import type { Proposal } from "../parts/plan.js";
import { readView, respondWithPage } from "../respond.js";
import type { Site } from "../view.js";
import { choice, orNotFound } from "./input.js";

const HISTORY_PAGE_RUNS = 50;
const INBOX_PLANS = 50;
const INBOX_UNRATED = 20;
const DEFAULT_PERIOD_DAYS = 30;

async function proposalOf(watch: Watch, run: Run): Promise<Proposal> {
  const executionId = run.plan?.execution_id;

  return {
    run,
    refusal: run.status === "pending" ? await watch.checkPlan(run.id) : null,
    execution: executionId && executionId !== run.id ? await watch.show(executionId) : undefined,
  };
}

function historyQueryOf(context: Context): HistoryQuery {
  const [agent, day, before] = ["agent", "day", "before"].map(
    (name) => context.req.query(name) || undefined,
  );

  if (day !== undefined && !dayAfter(day)) {
    throw new HTTPException(400, { message: `"${day}" is not a day such as 2027-03-01.` });
  }

  return { agent, day, before, status: choice(context, "status", STATUS_FILTERS) };
}

/** The pages about the agents' own work. */
export function agentRoutes(site: Site): Hono {
  const { watch } = site;
  const app = new Hono();

  app.get("/inbox", async (context) => {
    const pending = await watch.runs({ status: "pending", limit: INBOX_PLANS });
    const plans = await Promise.all(pending.map((run) => proposalOf(watch, run)));
    const awaiting = await watch.runs({ awaitsRating: true, limit: INBOX_UNRATED });
    const page = (
      <InboxPage plans={plans} unrated={awaiting.filter(({ status }) => status !== "pending")} />
    );

    return respondWithPage(context, await readView(context, site), page);
  });

  app.get("/runs", async (context) => {
    const query = historyQueryOf(context);
    const { agent, status, day, before } = query;

    const found = await watch.runs({
      ...(status === "trouble" ? { trouble: true } : { status }),
      ...(day && { since: day, until: dayAfter(day) }),
      agent,
      before,
      limit: HISTORY_PAGE_RUNS + 1,
    });

    const page = (
      <HistoryPage
        runs={found.slice(0, HISTORY_PAGE_RUNS)}
        query={query}
        hasOlder={found.length > HISTORY_PAGE_RUNS}
      />
    );

    return respondWithPage(context, await readView(context, site), page);
  });

  app.get("/runs/:id", async (context) => {
    const run = await watch.show(context.req.param("id")).catch(orNotFound);
    const page = (
      <RunPage proposal={await proposalOf(watch, run)} events={await watch.timeline(run.id)} />
    );

    return respondWithPage(context, await readView(context, site), page);
  });

  app.get("/portfolio", async (context) => {
    const days = Number(
      choice(context, "days", PERIODS_IN_DAYS.map(String)) ?? DEFAULT_PERIOD_DAYS,
    );
    const costs = await watch.costs({ days });
    const page = <PortfolioPage portfolio={await watch.portfolio()} costs={costs} days={days} />;

    return respondWithPage(context, await readView(context, site), page);
  });

  return app;
}
