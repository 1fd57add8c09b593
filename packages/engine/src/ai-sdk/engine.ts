import type { LanguageModelV3Message } from "@ai-sdk/provider";
import type { Assignment, InjectedModel, Thought } from "../engine.js";
import { ModelFailure } from "../model-failure.js";
import type { ModelChoice } from "../providers.js";
import { ABORTED, LAST_STEP_NOTICE, outOfSteps, type Stop } from "../stops.js";
import { type Answer, Caller, type ToolUse } from "./caller.js";
import { connect } from "./providers.js";
import { type PendingCall, Transcript, textOf, userMessage } from "./transcript.js";

const CALL_WRITTEN_AS_TEXT = /"name"\s*:\s*"run_lua"|<function=run_lua>/;

/** May be meant as a call, or as an example for the owner. */
const SCRIPT_IN_TEXT = /```lua\n[^`]*\bwatch\./;

const CALL_REMINDER =
  "That was text, not a tool call, so nothing was run. If it was meant to run, send the script " +
  "as a run_lua tool call, with no other text. If not, give your answer again.";

/**
 * The tool loop on one model, after `turnsTaken` by others. The loop is ours and not the SDK's,
 * since each request must be priced, and the conversation must outlive a failure or an abort.
 */
export async function thinkWithSdk(
  choice: ModelChoice | InjectedModel,
  assignment: Assignment,
  turnsTaken: number,
): Promise<Thought> {
  const loop = new ToolLoop(assignment, turnsTaken);
  const stop = await loop.run(choice).catch((error) => stopFor(error, assignment.signal));

  return {
    ...stop,
    ...loop.progress(),
    model: "modelId" in choice ? choice.modelId : choice.model,
  };
}

function stopFor(error: unknown, signal: AbortSignal): Stop {
  if (signal.aborted) {
    return ABORTED;
  }

  if (error instanceof ModelFailure) {
    return { ending: error.ending, error: error.message };
  }

  throw error;
}

class ToolLoop {
  private readonly transcript: Transcript;
  private hiddenTokens: number;
  private text = "";
  private turns = 0;
  private wasReminded = false;

  constructor(
    private readonly assignment: Assignment,
    private readonly turnsTaken: number,
  ) {
    const { resume, prompt, mask } = assignment;
    const earlier = resume?.engine === "ai-sdk" ? resume : undefined;

    this.transcript = new Transcript(earlier?.messages ?? [], mask);
    this.hiddenTokens = earlier?.hiddenTokens ?? 0;

    if (prompt !== "" || !earlier) {
      this.transcript.addUserText(prompt || "Begin.");
    }
  }

  progress(): Pick<Thought, "text" | "turns" | "conversation"> {
    const { text, turns, hiddenTokens, transcript } = this;

    return {
      text,
      turns,
      conversation: { engine: "ai-sdk", messages: transcript.messages, hiddenTokens },
    };
  }

  async run(choice: ModelChoice | InjectedModel): Promise<Stop> {
    const { maxTurns } = this.assignment;
    const caller = new Caller(await connect(choice), this.assignment, this.hiddenTokens);

    for (let turn = this.turnsTaken + 1; turn <= maxTurns; turn++) {
      // A run of one step has nothing to report yet, so it keeps its tool.
      const stop =
        turn === maxTurns && turn > 1 ? await this.sumUp(caller) : await this.step(caller);

      if (stop) {
        return stop;
      }
    }

    return outOfSteps(maxTurns);
  }

  private async step(caller: Caller): Promise<Stop | undefined> {
    const answer = await this.ask(caller, this.transcript.messages, "auto");
    const calls = this.transcript.addAnswer(answer);

    if (calls.length > 0) {
      await this.runScripts(calls);
      return undefined;
    }

    const words = textOf(answer.content, "text");

    if (answer.cutBy === "budget") {
      return { ending: "out_of_budget", error: "Out of budget: the answer was cut short to fit." };
    }

    const isCall = CALL_WRITTEN_AS_TEXT.test(words);

    if (isCall && this.wasReminded && !this.transcript.hasResults) {
      // Such a model goes on to invent the results, which must not pass for a report.
      this.text = "";

      throw new ModelFailure(
        "failed",
        `${caller.modelName} writes its tool calls as text, so no script ran. ` +
          "Use a model and a server that support tool calls.",
      );
    }

    if ((isCall || SCRIPT_IN_TEXT.test(words)) && !this.wasReminded) {
      this.wasReminded = true;
      this.transcript.addUserText(CALL_REMINDER);
      return undefined;
    }

    if (answer.cutBy) {
      this.transcript.addUserText("That was cut off at the output limit. Answer again, briefly.");
      return undefined;
    }

    this.text = words;

    return { ending: "finished" };
  }

  /** The notice is not kept: a resumed conversation has steps again. */
  private async sumUp(caller: Caller): Promise<undefined> {
    const messages = [...this.transcript.messages, userMessage(LAST_STEP_NOTICE)];
    const { content } = await this.ask(caller, messages, "none");

    this.transcript.addAnswer({ content: content.filter((part) => part.type !== "tool-call") });
  }

  private async ask(
    caller: Caller,
    messages: LanguageModelV3Message[],
    toolUse: ToolUse,
  ): Promise<Answer> {
    const { system, emit } = this.assignment;
    const answer = await caller.call([{ role: "system", content: system }, ...messages], toolUse);

    this.turns++;
    this.hiddenTokens = Math.max(0, caller.pricer.correctionTokens);
    this.text = textOf(answer.content, "text") || this.text;

    for (const type of ["reasoning", "text"] as const) {
      const text = textOf(answer.content, type);

      if (text !== "") {
        emit({ type, text });
      }
    }

    return answer;
  }

  private async runScripts(calls: PendingCall[]): Promise<void> {
    const { signal, mask, runLua } = this.assignment;
    const results: string[] = [];

    try {
      for (const call of calls) {
        signal.throwIfAborted();
        results.push("code" in call ? await runLua(call.code) : mask.apply(call.complaint));
      }
    } finally {
      this.transcript.addResults(calls, results);
    }
  }
}
