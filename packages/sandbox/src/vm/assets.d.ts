// The build turns these files into modules.

declare module "*.lua" {
  const source: string;
  export default source;
}

declare module "*.wat" {
  const wasm: Uint8Array<ArrayBuffer>;
  export default wasm;
}
