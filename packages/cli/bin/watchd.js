#!/usr/bin/env node
// pnpm links a package's commands as it installs, which in a fresh clone is before any build.
import "../dist/bin.js";
