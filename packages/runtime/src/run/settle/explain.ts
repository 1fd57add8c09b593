import type { Tables } from "@watch/store";
import { findIncident, saveIncident } from "../../records/incidents/incident.js";
import type { Recorded } from "../../records/incidents/record.js";
import { groupBy } from "../../util/lists.js";
import { paragraphs } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import { unsentWords } from "../conclusions.js";
import { explainIncident, incidentWithNews } from "../record-findings.js";
import { describeCauses } from "../toolbox/finish.js";

/** The owner reads it in the answer, so it needs no message of its own. */
async function explainAsked(tables: Tables, id: number, explanation: string): Promise<void> {
  const incident = await findIncident(tables, id);
  const told = incident.told && { ...incident.told, hasExplanation: true };

  await saveIncident(tables, { ...incident, explanation, told });
}

/**
 * Gives each cause that the model named to the incident of its finding. All else that the run said
 * goes to the gravest incident that it had news of. Gives whether there was one to take it.
 */
export async function explainIncidents(
  tables: Tables,
  run: ActiveRun,
  recorded: Recorded,
): Promise<boolean> {
  const { causes = [], answer = "" } = run.results.finish ?? {};

  if (run.incidentId !== undefined && causes.length > 0) {
    await explainAsked(tables, run.incidentId, describeCauses(causes));

    return false;
  }

  const byIncident = groupBy(
    causes,
    ({ key }) =>
      recorded.findings.find((finding) => finding.key === key && finding.state !== "resolved")
        ?.incidentId,
  );
  const ids = [...byIncident.keys()].filter((id) => id !== undefined);
  const lead = incidentWithNews(recorded) ?? ids[0];

  for (const id of ids.filter((other) => other !== lead)) {
    await explainIncident(tables, run, id, describeCauses(byIncident.get(id) ?? []));
  }

  const own = [lead, undefined].flatMap((id) => byIncident.get(id) ?? []);
  const forLead = paragraphs(describeCauses(own), run.results.finish?.report);
  const said = unsentWords(run);
  const words = ids.length > 0 ? said.replace(answer, () => forLead) : said;

  if (lead === undefined || words.trim() === "") {
    return ids.length > 0;
  }

  await explainIncident(tables, run, lead, words);

  return true;
}
