-- Is a URL up, quick and serving the right page, with a certificate that has time left?

local URGENT_CERTIFICATE_DAYS = 3

-- Findings are named without the query, which may be long or private.
local site = args.url:gsub("[?#].*", "")

local function raise(key, severity, title, detail)
  watch.finding({ key = key, severity = severity, title = site .. " " .. title, detail = detail })
end

local function check()
  assert(watch.http_check, "this probe needs http_check, which is switched off")

  local result = watch.http_check(args.url)

  -- A site that is down is a result. A text means that the check itself was refused.
  if type(result) == "string" then
    error(result:gsub("^Error: ", ""), 0)
  end

  local status = result.status or 0

  result.is_up = status == args.status or (not args.status and status >= 200 and status < 300)

  return result
end

local result = check()

-- One dropped connection or one cold start is not worth waking anyone for.
if not result.is_up or result.latency_ms > args.slow then
  result = check()
end

local answer = result.status and "HTTP " .. result.status or result.error
local lines = { ("- `%s`: %s, after %d ms"):format(site, answer, result.latency_ms) }

if not result.is_up then
  local expected = args.status and ", where " .. args.status .. " was expected" or ""

  raise("down", "major", "is down", "Two tries in a row failed: " .. answer .. expected .. ".")
elseif result.latency_ms > args.slow then
  raise(
    "slow",
    "minor",
    "is slow",
    ("It took %d ms; %d are allowed."):format(result.latency_ms, args.slow)
  )
end

if result.is_up and args.contains then
  assert(watch.fetch, "contains needs fetch, which is switched off")

  local body = watch.fetch(args.url)

  -- The host announces a body that could not be read, as it does any failed look.
  if body:find("^Error: ") and body:find(site, 1, true) then
    table.insert(lines, "- The body could not be read")
  elseif body:find(args.contains, 1, true) then
    table.insert(lines, "- The body holds the expected text")
  else
    local detail = ('Its body lacks "%s". It starts:\n%s'):format(args.contains, body:sub(1, 300))

    table.insert(lines, "- The body lacks the expected text")
    raise("content", "major", "serves the wrong page", detail)
  end
end

local days = result.cert_days_left

if days then
  table.insert(lines, ("- The certificate has %d days left"):format(days))

  if days < args.certificate_days then
    local severity = days < URGENT_CERTIFICATE_DAYS and "major" or "minor"

    raise("certificate", severity, ("has a certificate that ends in %d days"):format(days))
  end
end

return table.concat(lines, "\n")
