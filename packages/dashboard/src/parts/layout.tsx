import type { PropsWithChildren } from "hono/jsx";
import { href, useView } from "../view.js";
import { Icon } from "./icon.js";

const TABS = [
  { name: "overview", text: "Overview", path: "/" },
  { name: "inbox", text: "Inbox", path: "/inbox" },
  { name: "runs", text: "Runs", path: "/runs" },
  { name: "portfolio", text: "Portfolio", path: "/portfolio" },
] as const;

interface LayoutProps {
  title: string;
  tab: (typeof TABS)[number]["name"];
  /** How soon the script fetches the page again. Without it the page stays as it is. */
  refreshMs?: number;
}

export function Document(props: PropsWithChildren<{ base: string; title: string }>) {
  return (
    <html lang="en">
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

export function Layout({ title, tab, refreshMs, children }: PropsWithChildren<LayoutProps>) {
  const { base, status } = useView();
  const waiting = status.pending_plans + status.unrated_runs;

  return (
    <Document base={base} title={title}>
      <a class="skip button" href="#main">
        Skip to content
      </a>
      <header class="topbar">
        <a class="brand" href={href("/")}>
          <img src={href("/assets/icon.svg")} alt="" width="24" height="24" />
          Watch
        </a>
        <nav id="tabs" aria-label="Pages">
          {TABS.map(({ name, text, path }) => (
            <a href={href(path)} aria-current={name === tab ? "page" : undefined}>
              <Icon name={name} />
              {text}
              {name === "inbox" && waiting > 0 && <span class="count">{waiting}</span>}
            </a>
          ))}
        </nav>
        <span class="muted small">
          {status.host} · {status.timezone}
        </span>
      </header>
      <p id="offline" role="alert" hidden>
        The dashboard is not answering. What you see may be out of date.
      </p>
      <main id="main" tabindex={-1} data-refresh-ms={refreshMs}>
        {children}
      </main>
      <p id="toast" role="status" />
    </Document>
  );
}
