-- Has the readable text of a page changed since the last look?

-- The saved state holds 64 KB as JSON, in which a character may take two bytes.
local MAX_KEPT_BYTES = 28 * 1024
local MAX_LINE_BYTES = 300
local MAX_LINES_SHOWN = 10

local site = args.url:gsub("[?#].*", "")

local function is_ignored(line)
  for _, text in ipairs(args.ignore) do
    if line:find(text, 1, true) then
      return true
    end
  end

  return false
end

local function lines_of(text)
  local lines = {}

  for line in text:gmatch("%S[^\n]*") do
    if not is_ignored(line) then
      table.insert(lines, (line:gsub("[%s%c]+", " "):gsub(" $", "")))
    end
  end

  return lines
end

-- FNV-1a. It covers the whole page, of which only the start is kept.
local function digest_of(text)
  local hash = 0xcbf29ce484222325

  for index = 1, #text do
    hash = (hash ~ text:byte(index)) * 0x100000001b3
  end

  return ("%08x%08x"):format(hash >> 32, hash & 0xffffffff)
end

local function shorten(line)
  if #line <= MAX_LINE_BYTES then
    return line
  end

  return line:sub(1, utf8.offset(line, 0, MAX_LINE_BYTES) - 1) .. "…"
end

local function start_of(lines)
  local kept, bytes = {}, 0

  for _, line in ipairs(lines) do
    local short = shorten(line)

    bytes = bytes + #short + 2

    if bytes > MAX_KEPT_BYTES then
      break
    end

    table.insert(kept, short)
  end

  return kept
end

-- Adds to `shown` the lines that `others` lacks, or has fewer of.
local function add_difference(shown, sign, lines, others)
  local spare, count = {}, 0

  for _, line in ipairs(others) do
    spare[line] = (spare[line] or 0) + 1
  end

  for _, line in ipairs(lines) do
    spare[line] = (spare[line] or 0) - 1

    if spare[line] < 0 then
      count = count + 1

      if count <= MAX_LINES_SHOWN then
        table.insert(shown, sign .. " " .. line)
      end
    end
  end

  if count > MAX_LINES_SHOWN then
    table.insert(shown, ("%s and %d more lines"):format(sign, count - MAX_LINES_SHOWN))
  end
end

local function describe_change(before, after)
  local shown = {}

  add_difference(shown, "Removed:", before, after)
  add_difference(shown, "Added:", after, before)

  if #shown == 0 then
    return "Lines moved, or the change is past the part of the page that is kept for comparing."
  end

  return table.concat(shown, "\n")
end

assert(watch.fetch, "this probe needs fetch, which is switched off")

local text = watch.fetch(args.url, { as = "text" })

if text:find("^Error: ") then
  local title = site .. " cannot be read"

  watch.finding({ key = "unreadable", severity = "minor", title = title, detail = text })

  return ("Could not read `%s`."):format(site)
end

local lines = lines_of(text)
local last = state

-- Another address, or other lines to ignore, starts afresh.
state = {
  subject = digest_of(args.url .. "\n" .. table.concat(args.ignore, "\n")),
  digest = digest_of(table.concat(lines, "\n")),
  lines = start_of(lines),
  format = 2,
}

-- Lines of format 1 were read as UTF-8 whatever their charset, and with a narrower mask.
local is_comparable = last.format == 2
  or not (table.concat(last.lines or {}):find("\u{FFFD}") or text:find("[masked]", 1, true))

if last.subject ~= state.subject or not is_comparable then
  return ("First look at `%s`: %d lines to compare with next time."):format(site, #lines)
end

if last.digest == state.digest then
  return ("`%s` has not changed."):format(site)
end

-- Each change has its own key, so that a second one is told while the first is still open.
watch.finding({
  key = "changed:" .. digest_of(last.digest .. state.digest):sub(1, 8),
  severity = args.severity,
  title = site .. " has changed",
  detail = describe_change(last.lines, state.lines),
})

return ("`%s` has changed."):format(site)
