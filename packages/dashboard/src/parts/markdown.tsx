import type { Child } from "hono/jsx";
import { type MarkdownNode, parseMarkdown } from "./markdown-tree.js";
import { Revealed } from "./revealed.js";

const PLAIN_TAGS = [
  "p",
  "ul",
  "li",
  "blockquote",
  "strong",
  "em",
  "s",
  "thead",
  "tbody",
  "tr",
] as const;

type ShowText = (text: string) => Child;

function Link({ address, children }: { address: string | null; children: Child }) {
  return (
    <a href={address ?? ""} title={address ?? ""} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function render({ token, children }: MarkdownNode, show: ShowText): Child {
  const inner = children.map((child) => render(child, show));
  const PlainTag = PLAIN_TAGS.find((tag) => tag === token.tag);

  if (PlainTag) {
    return token.hidden ? inner : <PlainTag>{inner}</PlainTag>;
  }

  switch (token.type) {
    case "heading_open":
      // The page's own headings come first.
      return token.tag <= "h2" ? <h3>{inner}</h3> : <h4>{inner}</h4>;
    case "ordered_list_open":
      return <ol start={Number(token.attrGet("start") ?? 1)}>{inner}</ol>;
    case "table_open":
      return <table>{inner}</table>;
    case "th_open":
      return <th>{inner}</th>;
    case "td_open":
      return <td>{inner}</td>;
    case "link_open":
      return <Link address={token.attrGet("href")}>{inner}</Link>;
    case "image":
      return <Link address={token.attrGet("src")}>{show(`[image: ${token.content}]`)}</Link>;
    case "code_inline":
      return <code>{show(token.content)}</code>;
    case "fence":
    case "code_block":
      return <pre>{show(token.content)}</pre>;
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return show(token.content);
  }
}

/** Builds elements from the parser's tree. No HTML from the text ever reaches the page. */
export function Markdown({ text, reveals }: { text: string; reveals?: boolean }) {
  const show: ShowText = (part) => (reveals ? <Revealed text={part} /> : part);
  const tree = parseMarkdown(text);

  return (
    <div class="prose">
      {tree ? tree.map((node) => render(node, show)) : <pre>{show(text)}</pre>}
    </div>
  );
}
