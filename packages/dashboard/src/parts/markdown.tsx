import { loadMarkdownLexer, reveal } from "@watch/reporters";
import { decodeHTMLStrict } from "entities/decode";
import type { Child } from "hono/jsx";
import type { MarkedToken, Token, Tokens } from "marked";
import { Revealed } from "./revealed.js";

const MAX_CHARS = 200_000;

const lex = await loadMarkdownLexer();

type ShowText = (text: string) => Child;

function renderLines(text: string, show: ShowText): Child {
  return text.split("\n").map((line, index) => (index > 0 ? [<br />, show(line)] : show(line)));
}

/** Any link but one to the web stays as it was written. */
function renderLink(token: Tokens.Link | Tokens.Image, show: ShowText): Child {
  const isWritten = /^!?\[/.test(token.raw);
  const address = isWritten ? decodeHTMLStrict(token.href) : token.text;
  const label = isWritten ? renderAll(token.tokens, show) : show(token.text);

  if (!/^https?:\/\//i.test(address)) {
    return show(token.raw);
  }

  return (
    <a href={address} title={address} target="_blank" rel="noopener noreferrer">
      {token.type === "image" ? show(`[image: ${token.text}]`) : label}
    </a>
  );
}

function renderList({ ordered, start, items }: Tokens.List, show: ShowText): Child {
  const inner = items.map(({ tokens }) => <li>{renderAll(tokens, show)}</li>);

  return ordered ? <ol start={Number(start)}>{inner}</ol> : <ul>{inner}</ul>;
}

function renderTable({ header, rows }: Tokens.Table, show: ShowText): Child {
  return (
    <table>
      <thead>
        <tr>
          {header.map(({ tokens }) => (
            <th>{renderAll(tokens, show)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((cells) => (
          <tr>
            {cells.map(({ tokens }) => (
              <td>{renderAll(tokens, show)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function render(token: MarkedToken, show: ShowText): Child {
  const inner = (): Child => renderAll(("tokens" in token && token.tokens) || [], show);

  switch (token.type) {
    case "space":
      return null;
    case "paragraph":
      return <p>{inner()}</p>;
    case "heading":
      // The page's own headings come first.
      return token.depth <= 2 ? <h3>{inner()}</h3> : <h4>{inner()}</h4>;
    case "blockquote":
      return <blockquote>{inner()}</blockquote>;
    case "list":
      return renderList(token, show);
    case "table":
      return renderTable(token, show);
    case "code":
      return <pre>{show(token.text)}</pre>;
    case "hr":
      return <hr />;
    case "strong":
      return <strong>{inner()}</strong>;
    case "em":
      return <em>{inner()}</em>;
    case "del":
      // In a report, one tilde means "about" or a home folder.
      return token.raw.startsWith("~~") ? <s>{inner()}</s> : ["~", inner(), "~"];
    case "codespan":
      return <code>{show(token.text)}</code>;
    case "link":
    case "image":
      return renderLink(token, show);
    case "br":
      return <br />;
    case "escape":
      return show(token.text);
    case "text":
      return token.tokens ? inner() : renderLines(decodeHTMLStrict(token.raw), show);
    default:
      return show(token.raw);
  }
}

function renderAll(tokens: readonly Token[], show: ShowText): Child {
  return tokens.map((token) => render(token as MarkedToken, show));
}

/** Builds elements from the parser's tree. No HTML from the text ever reaches the page. */
export function Markdown({ text, reveals }: { text: string; reveals?: boolean }) {
  const show: ShowText = (part) =>
    reveals ? <Revealed text={reveal(part, { prose: true })} /> : part;
  const tokens = text.length <= MAX_CHARS ? lex(text) : undefined;

  return <div class="prose">{tokens ? renderAll(tokens, show) : <pre>{show(text)}</pre>}</div>;
}
