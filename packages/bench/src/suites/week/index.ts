import type { Figure, SuiteOptions } from "../../suite.js";
import { INCIDENTS, STEPS } from "./application.js";
import { simulateWeek } from "./simulate.js";

const TARGET_SAVING = 0.98;
const MAX_MESSAGES = 20;

export default async function* week({ scratchDir }: SuiteOptions): AsyncIterable<Figure> {
  const ours = await simulateWeek(scratchDir(), "24h");

  const caughtAtOnce = INCIDENTS.filter(
    ({ step, sign }) =>
      ours.messages.find(({ markdown }) => markdown.includes(sign))?.step === step,
  );

  yield {
    name: "incidents reported by the first run after they start",
    measured: `${caughtAtOnce.length} of ${INCIDENTS.length}`,
    target: { text: "all", met: caughtAtOnce.length === INCIDENTS.length },
  };

  yield {
    name: `messages in a week of ${STEPS} runs`,
    measured: String(ours.messages.length),
    target: { text: `at most ${MAX_MESSAGES}`, met: ours.messages.length <= MAX_MESSAGES },
  };

  const always = await simulateWeek(scratchDir(), "5m");
  const saving = 1 - ours.modelCalls / always.modelCalls;

  yield {
    name: "model calls",
    measured: `${ours.modelCalls}, against ${always.modelCalls} when every run wakes the model: ${(100 * saving).toFixed(1)}% fewer`,
    target: { text: `at least ${100 * TARGET_SAVING}% fewer`, met: saving >= TARGET_SAVING },
  };
}
