import type { Run } from "@watch/runtime";
import type { Child, PropsWithChildren } from "hono/jsx";
import { localTime, moment, relativeTime } from "../format.js";
import { useView } from "../view.js";
import { Icon, type IconName } from "./icon.js";
import { type Label, labelOf } from "./labels.js";

export function Badge({ text, tone }: Label) {
  return <span class={`badge ${tone}`}>{text}</span>;
}

export function RunBadge({ run }: { run: Pick<Run, "status" | "verdict"> }) {
  return <Badge {...labelOf(run)} />;
}

export function Time({ at, words = relativeTime }: { at: string; words?: typeof moment }) {
  const { now, timezone } = useView().status;

  return (
    <time datetime={at} title={`${localTime(at, timezone)} ${timezone}`}>
      {words(at, now, timezone)}
    </time>
  );
}

export function Moment({ at }: { at: string }) {
  return <Time at={at} words={moment} />;
}

export function Section(props: PropsWithChildren<{ id: string; title: string; aside?: Child }>) {
  return (
    <section id={props.id} class="section">
      <header>
        <h2>{props.title}</h2>
        {props.aside && <div class="aside">{props.aside}</div>}
      </header>
      {props.children}
    </section>
  );
}

export function Empty(props: PropsWithChildren<{ icon: IconName; title: string }>) {
  return (
    <div class="card empty">
      <Icon name={props.icon} />
      <h3>{props.title}</h3>
      <p>{props.children}</p>
    </div>
  );
}

export function Stat(props: PropsWithChildren<{ name: string; value: Child }>) {
  return (
    <div class="stat">
      <dt>{props.name}</dt>
      <dd class="value">{props.value}</dd>
      <dd class="note">{props.children}</dd>
    </div>
  );
}

/** The runtime's messages put commands between backticks. */
export function Message({ text }: { text: string }) {
  return (
    <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>
  );
}
