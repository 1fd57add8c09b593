// Stands in the build for the parser that gray-matter loads at its start. `yaml` is its only engine.
function refuse() {
  throw new Error("js-yaml is not part of this build.");
}

module.exports = { safeLoad: refuse, safeDump: refuse };
