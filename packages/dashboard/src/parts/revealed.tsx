/** Marks the code points in text that `reveal` has spelt out. */
export function Revealed({ text }: { text: string }) {
  const parts = text.split(/⟨(U\+[\dA-F]+)⟩/);

  return <>{parts.map((part, index) => (index % 2 ? <mark class="unseen">{part}</mark> : part))}</>;
}
