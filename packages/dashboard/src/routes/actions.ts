import { AsyncLocalStorage } from "node:async_hooks";
import type { Outcome, Run, Watch } from "@watch/runtime";
import { type Context, Hono } from "hono";
import { redirect } from "../respond.js";
import { incidentPath, runPath, type Site } from "../view.js";
import { field, optionalField, orNotFound } from "./input.js";

const by = "dashboard";

/** Tells the run that a request started from any other that starts meanwhile. */
const starter = new AsyncLocalStorage<unknown>();

/**
 * Gives the id of the run to show as soon as there is one, so that long work is watched live.
 * Refusals all come before that run starts. What fails later is recorded on the run.
 */
function startInBackground(watch: Watch, work: () => Promise<Run>): Promise<string> {
  return new Promise((resolve, reject) => {
    const unsubscribe = watch.on((event) => {
      if (event.type === "run_started" && event.run_id && starter.getStore() === work) {
        resolve(event.run_id);
      }
    });

    starter
      .run(work, work)
      .then(({ id }) => resolve(id), reject)
      .finally(unsubscribe);
  });
}

/** Each takes a form and redirects to a page, so all of them work without the script. */
export function actionRoutes(site: Site): Hono {
  const { watch } = site;
  const app = new Hono();

  async function goBack(context: Context, run: Run): Promise<Response> {
    const isFromInbox = (await optionalField(context, "from")) === "inbox";

    return redirect(context, site, isFromInbox ? "/inbox" : runPath(run.id));
  }

  app.post("/runs/:id/approve", async (context) => {
    const digest = await field(context, "digest");
    const { id } = await watch.show(context.req.param("id")).catch(orNotFound);
    const runId = await startInBackground(watch, () => watch.approve(id, { digest, by }));

    return redirect(context, site, runPath(runId));
  });

  app.post("/runs/:id/reject", async (context) => {
    const digest = await field(context, "digest");
    const { id } = await watch.show(context.req.param("id")).catch(orNotFound);

    return goBack(context, await watch.reject(id, { digest, by }));
  });

  app.post("/runs/:id/rate", async (context) => {
    const outcome = (await field(context, "outcome")) as Outcome;
    const { id } = await watch.show(context.req.param("id")).catch(orNotFound);

    return goBack(context, await watch.rate(id, outcome, await optionalField(context, "note")));
  });

  app.post("/findings/snooze", async (context) => {
    // A browser rewrites line ends in a form, so the key travels in the address.
    const { agent = "", key = "", host, incident } = context.req.query();

    await watch.snooze({ agent, key, host, duration: await field(context, "duration") });

    return redirect(context, site, incident ? incidentPath(incident) : "/");
  });

  app.post("/incidents/:id/ack", async (context) => {
    const { id } = await watch.ack(context.req.param("id"), { by }).catch(orNotFound);

    return redirect(context, site, incidentPath(id));
  });

  app.post("/incidents/:id/snooze", async (context) => {
    const duration = await field(context, "duration");
    const { id } = await watch.snoozeIncident(context.req.param("id"), duration, { by });

    return redirect(context, site, incidentPath(id));
  });

  app.post("/incidents/:id/ask", async (context) => {
    const question = await field(context, "question");
    const { id } = await watch.incident(context.req.param("id")).catch(orNotFound);
    const answer = await startInBackground(watch, () => watch.ask(question, { incident: id }));

    return redirect(context, site, incidentPath(id), { answer }, "#ask");
  });

  return app;
}
