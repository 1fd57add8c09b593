import MarkdownIt from "markdown-it";

const MAX_CHARS = 200_000;
const MAX_DEPTH = 32;

type Token = ReturnType<MarkdownIt["parse"]>[number];

export interface MarkdownNode {
  token: Token;
  children: MarkdownNode[];
}

// Raw HTML stays text. So does `[ERROR]: timeout`, which would vanish as a link definition.
const parser = new MarkdownIt({ html: false, linkify: true }).disable("reference");

// Any other link stays as it was written. `deploy.sh` is a file, and no address.
parser.validateLink = (address) => /^https?:\/\//i.test(address);
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

/** The parser's tree, or nothing if the text is too long or too deeply nested. */
export function parseMarkdown(text: string): MarkdownNode[] | undefined {
  if (text.length > MAX_CHARS) {
    return undefined;
  }

  const root: MarkdownNode[] = [];
  const open = [root];
  const tokens = parser
    .parse(text, {})
    .flatMap((token) => (token.type === "inline" ? (token.children ?? []) : token));

  for (const token of tokens) {
    if (token.nesting === -1) {
      open.pop();
      continue;
    }

    const node: MarkdownNode = { token, children: [] };

    open.at(-1)?.push(node);

    if (token.nesting === 1 && open.push(node.children) > MAX_DEPTH) {
      return undefined;
    }
  }

  return root;
}
