import type { Outcome, Run, Watch } from "@watch/runtime";
import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { runPath, type Site } from "../view.js";
import { findRun } from "./pages.js";

const DECIDER = "dashboard";

async function optionalField({ req }: Context, name: string): Promise<string | undefined> {
  const form = await req.parseBody().catch(() => {
    throw new HTTPException(400, { message: "The form cannot be read." });
  });
  const value = form[name];

  return typeof value === "string" && value !== "" ? value : undefined;
}

async function field(context: Context, name: string): Promise<string> {
  const value = await optionalField(context, name);

  if (value === undefined) {
    throw new HTTPException(400, { message: `The form has no "${name}".` });
  }

  return value;
}

/**
 * Gives the id of the run to show as soon as there is one, so that a long plan is watched live.
 * Refusals all come before that run starts. What fails later is recorded on the run.
 */
function approveInBackground(watch: Watch, proposal: Run, digest: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const unsubscribe = watch.on((event) => {
      if (event.type === "run_started" && event.trigger === "approval" && event.run_id) {
        watch.show(event.run_id).then(({ id, approves }) => {
          if (approves === proposal.id) {
            resolve(id);
          }
        }, reject);
      }
    });

    watch
      .approve(proposal.id, { digest, by: DECIDER })
      .then(({ id }) => resolve(id), reject)
      .finally(unsubscribe);
  });
}

/** Each takes a form and redirects to a page, so all of them work without the script. */
export function actionRoutes({ watch, base }: Site): Hono {
  const app = new Hono();

  async function goBack(context: Context, run: Run): Promise<Response> {
    const isFromInbox = (await optionalField(context, "from")) === "inbox";

    return context.redirect(base + (isFromInbox ? "/inbox" : runPath(run.id)), 303);
  }

  app.post("/runs/:id/approve", async (context) => {
    const digest = await field(context, "digest");
    const proposal = await findRun(watch, context.req.param("id"));

    return context.redirect(
      base + runPath(await approveInBackground(watch, proposal, digest)),
      303,
    );
  });

  app.post("/runs/:id/reject", async (context) => {
    const digest = await field(context, "digest");
    const { id } = await findRun(watch, context.req.param("id"));

    return goBack(context, await watch.reject(id, { digest, by: DECIDER }));
  });

  app.post("/runs/:id/rate", async (context) => {
    const outcome = (await field(context, "outcome")) as Outcome;
    const { id } = await findRun(watch, context.req.param("id"));

    return goBack(context, await watch.rate(id, outcome, await optionalField(context, "note")));
  });

  app.post("/findings/snooze", async (context) => {
    // A browser rewrites line ends in a form, so the key travels in the address.
    const { agent = "", key = "", host } = context.req.query();

    await watch.snooze({ agent, key, host, duration: await field(context, "duration") });

    return context.redirect(`${base}/`, 303);
  });

  return app;
}
