-- A probe is a Lua script that looks before any model does. It calls watch.finding for what is
-- wrong now, and returns its report as markdown. Try a line of your own with: watchd lua -e CODE

local MEGABYTE = 1024 * 1024
local TOO_LARGE_BYTES = 1024 * MEGABYTE

local found = watch.glob("**/*", { per_page = 5000 })

-- A call that fails returns a text that starts with "Error:".
if type(found) == "string" then
  error(found, 0)
end

local files = found.matches

table.sort(files, function(a, b)
  return a.bytes > b.bytes
end)

local lines = { ("The largest of the %d files that were looked at:\n"):format(#files) }

for rank = 1, math.min(5, #files) do
  local file = files[rank]
  local size = file.bytes < MEGABYTE and file.bytes .. " bytes" or file.bytes // MEGABYTE .. " MB"

  table.insert(lines, ("- `%s`: %s"):format(file.path, size))

  if file.bytes > TOO_LARGE_BYTES then
    -- The key says which problem this is, so that the owner is told once and not on every run.
    watch.finding({
      key = "large:" .. file.path,
      title = file.path .. " has grown to " .. size,
      severity = "minor",
    })
  end
end

return table.concat(lines, "\n")
