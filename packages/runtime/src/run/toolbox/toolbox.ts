import type { Capability } from "@watch/capabilities";
import type { Sandbox } from "@watch/sandbox";
import type { ScriptAuthor } from "../../contracts/events.js";
import { namedHosts } from "../../project/named-hosts.js";
import { maskDeeply } from "../../util/masking.js";
import { shorten, toText } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import type { PreviousState } from "../results.js";
import { isGranted, underAuthority } from "./authority.js";
import { openCapabilities } from "./capabilities.js";
import type { ToolContext } from "./context.js";
import { createHelpers } from "./helpers.js";
import { createNotes, type NoteContext } from "./notes.js";
import { holdsPrivateData, notingPrivateData } from "./private-data.js";
import { proposingCheck } from "./propose-check.js";
import { createRemember, withMemoryFile } from "./remember.js";
import { createReport } from "./report.js";
import { createSeriesFunctions } from "./series.js";

const MAX_OUTPUT_NOTE_CHARS = 2000;

/** The functions that exist for one run. What is not here cannot be called, whatever a prompt says. */
export interface Toolbox {
  capabilities: readonly Capability[];
  /** The script that is running. Scripts of one run take turns. */
  script: { author: ScriptAuthor; notes: string[] };
  sandbox(): Promise<Sandbox>;
  close(): Promise<void>;
}

export async function openToolbox(
  context: ToolContext,
  run: ActiveRun,
  previous: PreviousState,
): Promise<Toolbox> {
  const { project, agent, results } = run;
  const script: Toolbox["script"] = { author: "owner", notes: [] };

  const available = await openCapabilities(context, project, agent, {
    signal: run.signal,
    namedHosts: () =>
      script.author === "model" && holdsPrivateData(run)
        ? namedHosts(project.settings, agent)
        : undefined,
    onPullRequest: (pullRequest) => results.pullRequests.push(pullRequest),
    logCursor: {
      previous: previous.checkpoint.logCursor,
      onAdvance(cursor) {
        results.checkpoint.logCursor = cursor;
      },
    },
  });

  for (const { server, reason } of available.failures) {
    results.look({ source: `mcp:${server}`, failure: reason });
  }

  const notes: NoteContext = {
    run,
    known: previous.findings,
    source: () => (script.author === "probe" ? "probe" : "model"),
    inventsKeys: () => script.author === "model",
  };

  const helpers = createHelpers({
    now: () => context.clock.now(),
    onOutput(message) {
      const text = shorten(toText(maskDeeply(project.mask, message)), MAX_OUTPUT_NOTE_CHARS);

      script.notes.push(text);
      run.emit({ type: "output", text });
    },
  });

  const outside = available.capabilities.flatMap((capability) => {
    if (capability.name !== "propose_check") {
      const guarded = underAuthority(notingPrivateData(capability, run), run);

      return withMemoryFile(guarded, run, previous.memory);
    }

    // It is for a model, so neither a probe-only agent nor a check on trial has it.
    return agent.prompt ? notingPrivateData(proposingCheck(capability, context, run), run) : [];
  });

  const memory = agent.memory ? [createRemember(run)] : [];
  const all = [
    ...outside,
    ...createSeriesFunctions(context, run).map((one) => notingPrivateData(one, run)),
    ...createNotes(notes),
    createReport(context, notes),
    ...memory,
    ...helpers,
  ];

  return {
    capabilities: all.filter((capability) => isGranted(capability, agent, project.settings)),
    script,
    sandbox: () => context.sandbox(),
    close: () => available.close(),
  };
}

/** Opens the run's functions for as long as `work` takes. */
export async function withToolbox(
  context: ToolContext,
  run: ActiveRun,
  previous: PreviousState,
  work: (toolbox: Toolbox) => Promise<void>,
): Promise<void> {
  const toolbox = await openToolbox(context, run, previous);

  try {
    await work(toolbox);
  } finally {
    await toolbox.close();
  }
}
