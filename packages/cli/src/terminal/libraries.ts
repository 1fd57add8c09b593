// These take long to set up, and most output needs none of them. The build bundles them, and
// `require` puts the set-up off until the first use without making every view asynchronous.

export function marked(): typeof import("marked") {
  return require("marked");
}

export function wrapAnsi(text: string, width: number): string {
  return (require("wrap-ansi") as typeof import("wrap-ansi")).default(text, width);
}

export function truncate(text: string, width: number): string {
  return (require("cli-truncate") as typeof import("cli-truncate")).default(text, width);
}
