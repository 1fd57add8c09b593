import type { Capability } from "@watch/capabilities";
import type { ScriptAuthor } from "../events.js";
import { maskDeeply } from "../masking.js";
import type { ActiveRun } from "../run/active-run.js";
import type { Recollection } from "../run/recollect.js";
import { shorten, toText } from "../text.js";
import { isGranted, underAuthority } from "./authority.js";
import { createHelpers } from "./helpers.js";
import { createNotes, type NoteContext } from "./notes.js";
import { createRemember, withMemoryFile } from "./remember.js";
import { createReport } from "./report.js";
import { openWorld } from "./world.js";

const MAX_OUTPUT_NOTE_CHARS = 2000;

/** The functions that exist for one run. What is not here cannot be called, whatever a prompt says. */
export interface Toolbox {
  capabilities: readonly Capability[];
  /** The script that is running. Scripts of one run take turns. */
  script: { author: ScriptAuthor; notes: string[] };
  close(): Promise<void>;
}

export async function openToolbox(run: ActiveRun, recollection: Recollection): Promise<Toolbox> {
  const { runtime, project, agent, notebook } = run;
  const script: Toolbox["script"] = { author: "owner", notes: [] };

  const world = await openWorld(runtime, project, agent, {
    signal: run.signal,
    onPullRequest: (pullRequest) => notebook.pullRequests.push(pullRequest),
    logCursor: {
      previous: recollection.bookmark.logCursor,
      onAdvance(cursor) {
        notebook.bookmark.logCursor = cursor;
      },
    },
  });

  for (const { server, reason } of world.failures) {
    notebook.look({ source: `mcp:${server}`, failure: reason });
  }

  const context: NoteContext = {
    run,
    known: recollection.findings,
    source: () => (script.author === "probe" ? "probe" : "model"),
  };

  const helpers = createHelpers({
    now: () => runtime.clock.now(),
    onOutput(message) {
      const text = shorten(toText(maskDeeply(project.mask, message)), MAX_OUTPUT_NOTE_CHARS);

      script.notes.push(text);
      run.emit({ type: "output", text });
    },
  });

  const outside = world.capabilities.map((capability) =>
    withMemoryFile(underAuthority(capability, run), run, recollection.memory),
  );

  const memory = agent.memory ? [createRemember(run)] : [];
  const all = [...outside, ...createNotes(context), createReport(context), ...memory, ...helpers];

  return {
    capabilities: all.filter((capability) => isGranted(capability, agent, project.settings)),
    script,
    close: () => world.close(),
  };
}
