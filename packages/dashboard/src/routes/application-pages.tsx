import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { groupSignals, incidentSignals, vitalSignals } from "../charts/groups.js";
import { PERIODS, spanAround, spanOf } from "../charts/periods.js";
import { readCharts } from "../charts/read-charts.js";
import { IncidentPage } from "../pages/incident.js";
import { INCIDENT_PERIODS, IncidentsPage } from "../pages/incidents.js";
import { OverviewPage } from "../pages/overview.js";
import { SignalPage, SignalsPage } from "../pages/signals.js";
import { STRIP_RUNS } from "../parts/agents.js";
import { Layout } from "../parts/layout.js";
import { readView, respondWithPage } from "../respond.js";
import type { Site } from "../view.js";
import { choice, orNotFound } from "./input.js";

/** The pages about the application that is watched. */
export function applicationRoutes(site: Site): Hono {
  const { watch } = site;
  const app = new Hono();

  app.get("/", async (context) => {
    const view = await readView(context, site, STRIP_RUNS);
    const { now } = view.status;

    const page = (
      <OverviewPage
        incidents={await watch.incidents({ all: true, since: "24h" })}
        findings={await watch.findings()}
        charts={
          await readCharts(watch, vitalSignals(await watch.signals()), {
            ...spanOf("6h", now),
            now,
          })
        }
      />
    );

    return respondWithPage(context, view, page);
  });

  // What a page that must hold still fetches in its own place.
  app.get("/headline", async (context) =>
    respondWithPage(context, await readView(context, site), <Layout title="Headline" />),
  );

  app.get("/incidents", async (context) => {
    const period = choice(context, "period", INCIDENT_PERIODS) ?? "30d";
    const page = (
      <IncidentsPage
        incidents={await watch.incidents({ all: true, since: period })}
        period={period}
      />
    );

    return respondWithPage(context, await readView(context, site), page);
  });

  app.get("/incidents/:id", async (context) => {
    const incident = await watch.incident(context.req.param("id")).catch(orNotFound);
    const answerId = context.req.query("answer");
    const answer = answerId ? await watch.show(answerId).catch(orNotFound) : undefined;
    const view = await readView(context, site);
    const { now } = view.status;

    const during = {
      since: Date.parse(incident.started_at),
      until: Date.parse(incident.ended_at ?? now),
    };
    const signals = incidentSignals(await watch.signals(), incident);
    const charts = await readCharts(watch, signals, {
      ...spanAround(during, now),
      now,
      incident: during,
    });

    return respondWithPage(
      context,
      view,
      <IncidentPage incident={incident} charts={charts} answer={answer} />,
    );
  });

  app.get("/signals", async (context) => {
    const period = choice(context, "period", PERIODS) ?? "24h";
    const view = await readView(context, site);
    const span = { ...spanOf(period, view.status.now), now: view.status.now };
    const { name, agent, host } = context.req.query();

    if (!name) {
      const groups = groupSignals(await watch.signals());
      const charts = await readCharts(
        watch,
        groups.flatMap(({ charted }) => charted),
        span,
      );

      return respondWithPage(
        context,
        view,
        <SignalsPage groups={groups} charts={charts} period={period} />,
      );
    }

    const [signal] = await watch.signals({ name, agent, host });

    if (!signal) {
      throw new HTTPException(404, { message: `There is no series named "${name}".` });
    }

    const charts = await readCharts(watch, [signal], span);

    return respondWithPage(
      context,
      view,
      <SignalPage signal={signal} charts={charts} period={period} />,
    );
  });

  return app;
}
