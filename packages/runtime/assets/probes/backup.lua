-- Is there a recent backup, of a believable size?

-- A file this fresh may still be growing.
local WRITING_SECONDS = 10 * 60
local SHRUNK_RATIO = 0.5

-- What each program makes of no input, as when the dump before it in a pipe has failed.
local EMPTY_BYTES = { gz = 20, bz2 = 14, xz = 32, zst = 13, lz4 = 15, zip = 22, tgz = 45 }

local function is_empty_archive(file)
  local name, extension = file.path:gsub("%.tar%.gz$", ".tgz"):match("([^/]*)%.(%w+)$")

  -- gzip keeps the name of a file that it compresses in place.
  local is_named_gzip = extension == "gz" and file.bytes == EMPTY_BYTES.gz + #name + 1

  return is_named_gzip or file.bytes <= (EMPTY_BYTES[extension] or -1)
end

local function raise(key, severity, title, detail)
  watch.finding({ key = key, severity = severity, title = title, detail = detail })
end

local function age_of(file)
  return math.max(0, watch.now() - file.modified)
end

local function describe(file)
  return ("`%s`, %d bytes, %.1f hours old"):format(file.path, file.bytes, age_of(file) / 3600)
end

assert(watch.glob, "this probe needs glob, which is switched off")

local found = watch.glob(args.path)

if type(found) == "string" then
  error(found:gsub("^Error: ", ""), 0)
end

-- The newest file may be among those that were not listed.
if found.truncated then
  error("too many files match " .. args.path .. ". Narrow the path.", 0)
end

local files = found.matches

if #files == 0 and found.unreadable then
  return ("Could not read `%s`."):format(found.unreadable[1])
end

if #files == 0 then
  raise("missing", "major", "There is no backup at " .. args.path)

  return ("No file matches `%s`."):format(args.path)
end

table.sort(files, function(a, b)
  return a.modified > b.modified
end)

local newest = files[1]

if age_of(newest) * 1000 > args.max_age then
  raise(
    "stale",
    "major",
    "The backup at " .. args.path .. " is out of date",
    "The newest is " .. describe(newest)
  )
end

-- A file that is being written is small for now, so the one before it is judged instead.
local rank = age_of(newest) < WRITING_SECONDS and 2 or 1
local finished, before = files[rank], files[rank + 1]

if finished and is_empty_archive(finished) then
  raise("small", "major", "The backup at " .. args.path .. " is an empty archive", describe(finished))
elseif finished and finished.bytes < args.min_bytes then
  raise("small", "major", "The backup at " .. args.path .. " is too small", describe(finished))
elseif before and finished.bytes < before.bytes * SHRUNK_RATIO then
  local detail = describe(finished) .. ", after " .. describe(before)

  raise("shrunk", "minor", "The backup at " .. args.path .. " is under half its last size", detail)
end

return ("The newest of %d is %s."):format(#files, describe(newest))
