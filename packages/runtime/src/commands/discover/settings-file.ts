import { type Document, isCollection, isScalar, isSeq, parseDocument } from "yaml";
import type { Proposal } from "../../contracts/discovery.js";

/** A list may be written as one line of text, with commas. */
function itemsOf(node: unknown): string[] {
  const text = isScalar(node) ? String(node.value ?? "") : "";

  return text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

function add(document: Document, { setting, name, value }: Proposal): void {
  const present = document.get(setting, true);

  if (!isCollection(present) || (!name && !isSeq(present))) {
    const fresh = document.createNode(name ? {} : itemsOf(present));

    fresh.commentBefore = isScalar(present) ? present.comment : undefined;
    document.set(setting, fresh);
  }

  if (name) {
    document.setIn([setting, name], value);
  } else {
    document.addIn([setting], value);
  }
}

/** The text of a settings file with the proposals added. Its comments and its order stay. */
export function withProposals(text: string, proposals: readonly Proposal[]): string {
  // Every scalar stays as it was typed: `1.00`, `007` and `off` alike.
  const document: Document = parseDocument(text, { schema: "failsafe" });

  for (const proposal of proposals) {
    add(document, proposal);
  }

  return proposals.length > 0 ? document.toString({ lineWidth: 0 }) : text;
}
