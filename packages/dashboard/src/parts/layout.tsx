import type { PropsWithChildren } from "hono/jsx";
import { href, useView } from "../view.js";
import { Icon } from "./icon.js";
import { HEALTH_LOOKS } from "./labels.js";

const TABS = [
  { name: "overview", text: "Overview", path: "/" },
  { name: "incidents", text: "Incidents", path: "/incidents" },
  { name: "signals", text: "Signals", path: "/signals" },
  { name: "inbox", text: "Inbox", path: "/inbox" },
  { name: "runs", text: "Runs", path: "/runs" },
  { name: "portfolio", text: "Portfolio", path: "/portfolio" },
] as const;

type Tab = (typeof TABS)[number]["name"];

interface LayoutProps {
  title: string;
  tab?: Tab;
  /** How soon the script fetches the page again. Without it, only the headline and tabs change. */
  refreshMs?: number;
}

export function Document(
  props: PropsWithChildren<{ base: string; title: string; session?: string }>,
) {
  return (
    <html lang="en" data-base={props.base} data-session={props.session}>
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="color-scheme" content="light dark" />
        <title>{`${props.title} · Watch`}</title>
        <link rel="icon" href={`${props.base}/assets/icon.svg`} />
        <link rel="stylesheet" href={`${props.base}/assets/app.css`} />
        <script type="module" src={`${props.base}/assets/app.js`} />
      </head>
      <body>{props.children}</body>
    </html>
  );
}

function Tabs({ current }: { current?: Tab }) {
  const { status } = useView();
  const counts: Partial<Record<Tab, number>> = {
    incidents: status.open_incidents,
    inbox: status.pending_plans + status.unrated_runs,
  };

  return (
    <nav id="tabs" aria-label="Pages">
      {TABS.map(({ name, text, path }) => (
        <a href={href(path)} aria-current={name === current ? "page" : undefined}>
          <Icon name={name} />
          {text}
          <span id={`count-${name}`} class="count">
            {counts[name] || ""}
          </span>
        </a>
      ))}
    </nav>
  );
}

/** Always one line high, so that a change in it moves no button. */
function Headline() {
  const { state, text } = useView().status.health;
  const { tone, icon } = HEALTH_LOOKS[state];

  return (
    <a id="headline" class={tone} href={href("/")} title={text}>
      <Icon name={icon} />
      <span>{text}</span>
    </a>
  );
}

export function Layout({ title, tab, refreshMs, children }: PropsWithChildren<LayoutProps>) {
  const { base, session, status } = useView();

  return (
    <Document base={base} session={session} title={title}>
      <a class="skip button" href="#main">
        Skip to content
      </a>
      <header class="topbar">
        <a class="brand" href={href("/")}>
          <img src={`${base}/assets/icon.svg`} alt="" width="24" height="24" />
          Watch
        </a>
        <Tabs current={tab} />
        <span class="muted small">
          {status.host} · {status.timezone}
        </span>
      </header>
      <p id="offline" role="alert" hidden />
      {tab !== "overview" && <Headline />}
      <main id="main" tabindex={-1} data-refresh-ms={refreshMs} data-headline={href("/headline")}>
        {children}
      </main>
      <p id="toast" role="status" />
    </Document>
  );
}
