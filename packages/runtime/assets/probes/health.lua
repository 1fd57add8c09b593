-- The health of an application: its logs, its latest commits, its host and its own status commands.

local DAY_SECONDS = 24 * 60 * 60
local GIGABYTE = 1024 ^ 3

------------------------------------------------------------------------------------------------
-- The report
------------------------------------------------------------------------------------------------

local looked_at, not_checked, raised = {}, {}, {}

local function raise(key, severity, title, detail)
  local finding = { key = key, severity = severity, title = title, detail = detail }

  -- Several commands can meet the same problem.
  for _, earlier in ipairs(raised) do
    if earlier.key == key then
      return
    end
  end

  table.insert(raised, finding)
  watch.finding(finding)
end

local function saw(format, ...)
  table.insert(looked_at, "- " .. format:format(...))
end

local function missed(subject, reason)
  table.insert(not_checked, ("- %s: %s"):format(subject, reason))
end

local function shorten(text, max_bytes)
  if #text <= max_bytes then
    return text
  end

  return text:sub(1, utf8.offset(text, 0, max_bytes) - 1) .. "…"
end

-- Text from outside, as markdown that shows it and does nothing else.
local function quoted(text)
  return "`" .. shorten(text:gsub("[%s`]+", " "):match("^ ?(.-) ?$"), 200) .. "`"
end

local function counted(count, noun, plural)
  return ("%d %s"):format(count, count == 1 and noun or plural or noun .. "s")
end

local function listed(items, max_items)
  local shown = table.concat(items, ", ", 1, math.min(#items, max_items))

  return #items > max_items and ("%s and %d more"):format(shown, #items - max_items) or shown
end

local function joined(first, second)
  return table.move(second, 1, #second, #first + 1, { table.unpack(first) })
end

local function holds_any(text, parts)
  for _, part in ipairs(parts) do
    if text:find(part, 1, true) then
      return true
    end
  end

  return false
end

-- An error ends with advice for a model, which means nothing to the owner.
local function without_advice(message)
  return (message:gsub("^Error: ", ""):gsub(" Go on without.*", ""):gsub(" Report it.*", ""))
end

-- Gives the function's result. Otherwise notes why there is none, and gives nil and the error.
local function look(subject, name, ...)
  if not watch[name] then
    return missed(subject, ("`%s` is switched off"):format(name))
  end

  local result = watch[name](...)

  if type(result) == "string" then
    local reason = without_advice(result)

    missed(subject, quoted(reason))

    return nil, reason
  end

  return result
end

------------------------------------------------------------------------------------------------
-- Logs
------------------------------------------------------------------------------------------------

local LOG_NAMES = { "*.log", "*.log[.-][0-9]*", "*.log.gz" }
local OTHER_NAMES_IN_LOG_FOLDERS = "{*.jsonl,*.out,*.err,*_log,syslog,messages}"
local LOG_FOLDERS = { "log", "logs", "storage/logs", "var/log", "var/logs", "tmp/logs" }

-- These record the work of a developer or of a monitor, not the application's.
local TOOL_LOGS =
  { "log/test.log", "pm-debug.log", "yarn-error.log", "watchd.log", "logs/watchman" }

-- Rails logs each request for an unknown path as an error, and scanners send those all day.
local NOT_FOUND = "ActionController::RoutingError"

local MAX_GROUPS = 500
local MAX_NEW_ERRORS = 10
local MAX_KNOWN_ERRORS = 50
local MAX_REMEMBERED_ERRORS = 500
local ERROR_MEMORY_SECONDS = 7 * DAY_SECONDS

local function log_globs()
  if #args.logs > 0 then
    return args.logs
  end

  local globs = { table.unpack(LOG_NAMES) }

  for _, folder in ipairs(joined(LOG_FOLDERS, args.extra_roots)) do
    for _, name in ipairs(joined(LOG_NAMES, { OTHER_NAMES_IN_LOG_FOLDERS })) do
      table.insert(globs, folder .. "/**/" .. name)
    end
  end

  return globs
end

local function is_ignored(group)
  local is_tool_log = #args.logs == 0 and holds_any(group.path, TOOL_LOGS)

  return is_tool_log or holds_any(group.sample, joined(args.ignore, { NOT_FOUND }))
end

-- One error is one problem, in however many files it is.
local function merge_by_key(groups)
  local merged, by_key = {}, {}

  for _, group in ipairs(groups) do
    if not is_ignored(group) then
      if by_key[group.key] then
        by_key[group.key].count = by_key[group.key].count + group.count
      else
        by_key[group.key] = group
        table.insert(merged, group)
      end
    end
  end

  return merged
end

-- To Rails, any exception that ends one request is fatal.
local function is_fatal(group)
  return group.level == "fatal" and not group.sample:find("^F, %[")
end

local function raise_error(group)
  local is_major = is_fatal(group) or group.count >= args.error_burst
  local title = group.template:gsub("<%*>", "…"):match("%S.*") or "An error with no message"
  local place = ("%d ×, first at %s:%d"):format(group.count, group.path, group.first_line)

  raise("log:" .. group.key, is_major and "major" or "minor", title, place .. "\n" .. group.sample)
end

-- When each error was last raised. Drops the oldest, to keep the saved state small.
local function recent_errors()
  local keys, recent = {}, {}

  for key, seen_at in pairs(state.errors or {}) do
    table.insert(keys, { key = key, seen_at = seen_at })
  end

  table.sort(keys, function(a, b)
    return a.seen_at > b.seen_at
  end)

  local oldest = watch.now() - ERROR_MEMORY_SECONDS

  for rank, entry in ipairs(keys) do
    if rank <= MAX_REMEMBERED_ERRORS and entry.seen_at >= oldest then
      recent[entry.key] = entry.seen_at
    end
  end

  return recent
end

-- New errors have an allowance of their own, so that familiar noise never crowds one out.
local function raise_errors(groups)
  local known, now = recent_errors(), watch.now()
  local room = { new = MAX_NEW_ERRORS, known = MAX_KNOWN_ERRORS }
  local errors, left_over = 0, {}

  for _, group in ipairs(groups) do
    local allowance = known[group.key] and "known" or "new"

    errors = errors + group.count

    if room[allowance] > 0 then
      room[allowance] = room[allowance] - 1
      known[group.key] = now
      raise_error(group)
    else
      table.insert(left_over, ("%d × %s"):format(group.count, group.template))
    end
  end

  if #left_over > 0 then
    local title = counted(#left_over, "further kind") .. " of error in the logs"

    raise("log:more", "minor", title, table.concat(left_over, "\n", 1, math.min(#left_over, 20)))
  end

  state.errors = known

  return errors
end

local function report_lost_entries(found)
  for _, file in ipairs(found.unreadable) do
    local names_file = file.reason:find(file.path, 1, true)

    missed(names_file and "Logs" or quoted(file.path), quoted(file.reason))
  end

  for _, gap in ipairs(found.gaps) do
    missed("Part of " .. quoted(gap.path), gap.reason)
  end

  if found.gaps[1] then
    raise(
      "log:gap",
      "minor",
      "Part of " .. found.gaps[1].path .. " was never read",
      found.gaps[1].reason
    )
  end
end

local function check_logs()
  local options = { since = "last_run", level = "error", per_page = MAX_GROUPS }
  local found, refusal = look("Logs", "logs", log_globs(), options)

  -- To the host a refusal is no failed look, so it would pass for health.
  if refusal then
    raise("log:refused", "major", "The logs are not being read", refusal)
  end

  if not found then
    return
  end

  local errors = raise_errors(merge_by_key(found.groups))
  local names = {}

  for index, path in ipairs(found.files) do
    names[index] = quoted(path)
  end

  report_lost_entries(found)

  if #names > 0 then
    saw(
      "Logs: %s among %s, in %s",
      counted(errors, "error"),
      counted(found.entries, "new entry", "new entries"),
      listed(names, 8)
    )
  elseif #found.unreadable == 0 then
    missed("Logs", "none were found. Name them with `logs` and `extra_roots` in watchd.yaml")

    if #args.logs > 0 then
      raise("log:missing", "minor", "No file matches the logs setting", listed(args.logs, 10))
    end
  end
end

------------------------------------------------------------------------------------------------
-- Commits
------------------------------------------------------------------------------------------------

local MAX_COMMITS = 10
local MAX_COMMITS_SHOWN = 5

-- Commits raise nothing. They are in the report because they so often explain an error.
local function check_commits()
  local history = look("Commits", "git_changes", MAX_COMMITS)

  if not history then
    return
  end

  local lines, fresh = {}, 0

  for _, commit in ipairs(history.commits) do
    if commit.hash == state.commit then
      break
    end

    fresh = fresh + 1
  end

  -- With nothing new, the latest one still says what is deployed.
  for rank = 1, math.min(math.max(fresh, 1), MAX_COMMITS_SHOWN, #history.commits) do
    local commit = history.commits[rank]
    local day = commit.date:sub(1, 10)

    table.insert(lines, ("\n  - %s %s %s"):format(commit.hash, day, quoted(commit.subject)))
  end

  local summary = state.commit and fresh .. " new since the last look" or "the latest"

  saw("Commits: %s%s", #lines > 0 and summary or "none yet", table.concat(lines))

  state.commit = history.commits[1] and history.commits[1].hash
end

------------------------------------------------------------------------------------------------
-- The host
------------------------------------------------------------------------------------------------

local function raise_if_full(key, percent, threshold, title, detail)
  if percent >= threshold then
    local severity = percent >= (threshold + 100) / 2 and "major" or "minor"

    raise(key, severity, ("%s: %.0f%% used"):format(title, percent), detail)
  end
end

local function check_disks(metrics)
  local seen, summaries = {}, {}

  for _, disk in ipairs(joined({ metrics.disk }, metrics.disks or {})) do
    -- A container shows one disk under several mounts.
    local identity = ("%d %.0f"):format(disk.total_bytes, disk.used_percent)

    if not seen[identity] and not seen[disk.mount] then
      local mount, space, inodes = disk.mount, disk.used_percent, disk.inodes_used_percent
      local free = ("%.1f GB are free."):format(disk.free_bytes / GIGABYTE)

      raise_if_full("disk:" .. mount, space, args.disk_percent, "Disk space on " .. mount, free)
      raise_if_full("inodes:" .. mount, inodes, args.disk_percent, "Inodes on " .. mount)

      table.insert(summaries, ("%s %.0f%% (inodes %.0f%%)"):format(quoted(mount), space, inodes))
      seen[identity], seen[disk.mount] = true, true
    end
  end

  if #summaries > 0 then
    saw("Disk: %s", listed(summaries, 4))
  end
end

local function heaviest_processes(metrics, measure)
  local processes, lines = metrics.processes or {}, {}

  table.sort(processes, function(a, b)
    return a[measure] > b[measure]
  end)

  for _, process in ipairs(processes) do
    local gigabytes = process.memory_bytes / GIGABYTE

    table.insert(
      lines,
      ("%s (pid %d): %.1f GB, %.0f%% CPU"):format(
        process.name,
        process.pid,
        gigabytes,
        process.cpu_percent
      )
    )
  end

  return table.concat(lines, "\n")
end

local function check_memory(metrics)
  local processes = heaviest_processes(metrics, "memory_bytes")
  local container = metrics.container or {}

  if metrics.memory then
    raise_if_full("memory", metrics.memory.used_percent, args.memory_percent, "Memory", processes)
    saw("Memory: %.0f%% used", metrics.memory.used_percent)
  end

  if container.memory_used_percent then
    raise_if_full(
      "memory:container",
      container.memory_used_percent,
      args.memory_percent,
      "The container's memory",
      processes
    )
    saw("Container: %.0f%% of its memory limit", container.memory_used_percent)
  end

  if state.oom_kills and (container.oom_kills or 0) > state.oom_kills then
    raise("memory:killed", "major", "A process was killed for lack of memory", processes)
  end

  state.oom_kills = container.oom_kills
end

local function check_load(metrics)
  local cpu = metrics.cpu
  local summary = ("%.1f over 15 minutes, on %s"):format(cpu.load15, counted(cpu.cores, "core"))

  -- Both averages, so that neither a short burst nor the tail of an old one counts.
  if math.min(cpu.load5, cpu.load15) >= args.load_per_core * cpu.cores then
    raise("load", "minor", "The load is " .. summary, heaviest_processes(metrics, "cpu_percent"))
  end

  saw("Load: %s", summary)
end

local function check_host()
  local metrics = look("Disk, memory and load", "system_metrics")

  if not metrics then
    return
  end

  check_disks(metrics)
  check_memory(metrics)
  check_load(metrics)

  for _, note in ipairs(metrics.unavailable) do
    missed("Host", quoted(note))
  end
end

------------------------------------------------------------------------------------------------
-- The application's status commands
--
-- Each reader takes a command's output and exit code, raises what it finds, and gives a summary.
-- It gives nil when the output is no answer.
------------------------------------------------------------------------------------------------

local MAX_SERVICES = 5

-- In the words of Laravel, Prisma, Django and Rails.
local UNREACHABLE_DATABASE = {
  "SQLSTATE[HY000] [",
  "SQLSTATE[08",
  "Database file at path",
  "Error: P100",
  "OperationalError",
  "ConnectionNotEstablished",
  "DatabaseConnectionError",
  "NoDatabaseError",
  "PG::ConnectionBad",
}

local function matches_in(output, pattern)
  local matches = {}

  for line in output:gmatch("[^\r\n]+") do
    matches[#matches + 1] = line:match(pattern)
  end

  return matches
end

local function report_pending(names)
  if #names > 0 then
    raise(
      "migrations",
      "minor",
      counted(#names, "migration") .. " not yet applied",
      listed(names, 10)
    )
  end

  return counted(#names, "pending migration")
end

local function pending_by(pattern)
  return function(output, code)
    return code == 0 and report_pending(matches_in(output, pattern)) or nil
  end
end

local function read_laravel_migrations(output, code)
  if output:find("Migration table not found", 1, true) then
    raise("migrations", "minor", "No migration has ever been applied")

    return "no migration table"
  end

  -- Laravel 8 and earlier print a table.
  local is_table = output:find("| Ran?", 1, true)

  return pending_by(is_table and "^| No%s+| (%S+)" or "^%s*(%S+) .*Pending%s*$")(output, code)
end

local function read_prisma_migrations(output, code)
  local failed = output:match("have failed:\n(.-)\n\n")
  local pending = output:match("not yet been applied:\n(.-)\n\n")

  if failed then
    raise("migrations:failed", "major", "A migration has failed", shorten(failed, 600))

    return "a failed migration"
  end

  return (pending or code == 0) and report_pending(matches_in(pending or "", "%S+")) or nil
end

-- What each driver does to an application in production.
local UNFIT_DRIVERS = {
  { "Queue", "sync", "minor", "Jobs run inside web requests." },
  { "Queue", "null", "major", "Every job is thrown away." },
  { "Cache", "array", "minor", "The cache, its locks and rate limits last for one request." },
  { "Cache", "null", "minor", "Nothing is cached, and locks and rate limits do not hold." },
  { "Session", "array", "major", "Nobody stays logged in." },
}

local function read_laravel_about(output, code)
  if code ~= 0 then
    return nil
  end

  local facts = {}

  for label, value in output:gmatch("(%a[%a ]-) %.%.+ +(%S+)") do
    facts[label] = value:lower()
  end

  if facts["Application Key"] == "missing" then
    raise(
      "app:key",
      "major",
      "The application key is missing",
      "Without APP_KEY, sessions and encryption fail."
    )
  end

  if facts["Maintenance Mode"] == "enabled" then
    raise("app:maintenance", "minor", "The application is in maintenance mode")
  end

  if facts.Environment == "production" or facts.Environment == "prod" then
    if facts["Debug Mode"] == "enabled" then
      raise(
        "app:debug",
        "major",
        "Debug mode is on in production",
        "Error pages show code and secrets. Set APP_DEBUG=false."
      )
    end

    for _, unfit in ipairs(UNFIT_DRIVERS) do
      local kind, driver, severity, effect = table.unpack(unfit)

      if facts[kind] == driver then
        raise(
          "app:" .. kind:lower(),
          severity,
          ("%s driver is %s in production"):format(kind, driver),
          effect
        )
      end
    end
  end

  local drivers = ("%s, queue %s, cache %s, broadcasting %s"):format(
    facts.Environment,
    facts.Queue,
    facts.Cache,
    facts.Broadcasting
  )

  return facts.Environment and quoted(drivers:gsub(", %a+ nil", ""))
end

local function read_laravel_database(_, code)
  return code == 0 and "the database answers" or nil
end

-- Django does not say whether it is in production, so these stay minor.
local function read_django_check(output, code)
  if output:find("security.W018", 1, true) then
    raise(
      "app:debug",
      "minor",
      "Django's DEBUG is on",
      "In production, error pages would show code and settings."
    )
  end

  if output:find("security.W009", 1, true) then
    raise("app:key", "minor", "Django's SECRET_KEY is weak")
  end

  return code == 0 and "no errors" or nil
end

-- Most hosts have something that failed long ago and that nobody needs. So a service that is down
-- is major only if it was not down at the first look, or has been up since.
local function report_down(manager, down)
  local inherited, still_inherited, count = state[manager], {}, 0

  for _, service in ipairs(down) do
    still_inherited[service.name] = (not inherited or inherited[service.name]) or nil
  end

  for _, wanted in ipairs({ "major", "minor" }) do
    for _, service in ipairs(down) do
      local is_old = still_inherited[service.name] and not service.is_urgent
      local severity = is_old and "minor" or "major"

      if severity == wanted and count < MAX_SERVICES then
        count = count + 1
        raise(
          manager .. ":" .. service.name,
          severity,
          ("%s is down (%s)"):format(service.name, service.status)
        )
      end
    end
  end

  state[manager] = still_inherited

  return #down .. " down"
end

local function read_pm2(output, code)
  if code ~= 0 then
    return output:find("not running")
      and report_down("pm2", { { name = "pm2", status = "not running" } })
  end

  local down = {}

  for _, process in ipairs(watch.json_decode(output)) do
    if process.status == "errored" or process.status == "waiting restart" then
      table.insert(down, { name = process.name, status = process.status, is_urgent = true })
    end
  end

  return report_down("pm2", down)
end

-- 0 is a job that finished, and 143 a container that somebody stopped.
local function has_crashed(status)
  local exit_code = status:match("^Exited %((%d+)%)")

  return exit_code and exit_code ~= "0" and exit_code ~= "143"
end

local function read_docker(output, code)
  local down = {}

  for name, condition, status in output:gmatch("([^\t\n]+)\t(%a+)\t([^\t\n]+)\t[^\n]*") do
    local is_urgent = condition == "restarting" or status:find("(unhealthy)", 1, true)

    if is_urgent or condition == "dead" or has_crashed(status) then
      table.insert(down, { name = name, status = status, is_urgent = is_urgent })
    end
  end

  return code == 0 and report_down("docker", down) or nil
end

local function read_systemd(output, code)
  local down = {}

  for _, unit in ipairs(matches_in(output, "(%S+%.%a+)%s+%S+%s+failed")) do
    table.insert(down, { name = unit, status = "failed" })
  end

  return code == 0 and report_down("systemd", down) or nil
end

-- An optional command often cannot answer on a healthy host: `db:show` needs extra packages, and
-- Docker a group. That is named in the report, and is a finding only if it has answered before.
local COMMANDS = {
  { name = "about", read = read_laravel_about },
  { name = "migrate:status", read = read_laravel_migrations },
  { name = "db:show", read = read_laravel_database, is_optional = true },
  { name = "prisma:migrations", read = read_prisma_migrations },
  { name = "django:check", read = read_django_check },
  { name = "django:migrations", read = pending_by("^%[ %]%s+(%S+)") },
  { name = "rails:migrations", read = pending_by("^%s*down%s+(%d+)") },
  { name = "pm2:list", read = read_pm2 },
  { name = "docker:ps", read = read_docker, is_optional = true },
  { name = "systemd:failed", read = read_systemd, is_optional = true },
}

-- The cause comes first in PHP's and Ruby's errors, and after the stack in Python's.
local function cause_in(output)
  local after_stack = output:match(".*\n  File .-\n(%S.*)")

  return shorten(after_stack or output:match("%S.*") or "no output", 600)
end

local function run_command(command)
  local subject = quoted(command.name)
  local result = look(subject, "introspect", command.name)

  if not result then
    return
  end

  local first_raised = #raised + 1
  local summary = command.read(result.output, result.code)
  local last_findings = state.commands[command.name]

  if summary then
    state.commands[command.name] = table.move(raised, first_raised, #raised, 1, {})

    return saw("%s: %s", subject, summary)
  end

  local cause = cause_in(result.output)

  if holds_any(result.output, UNREACHABLE_DATABASE) then
    raise("database", "major", "The database cannot be reached", cause)
  elseif last_findings or not command.is_optional then
    raise(
      "command:" .. command.name,
      "minor",
      ("The status command %s fails"):format(command.name),
      cause
    )
  end

  -- What it found last time is not over merely because it cannot look now.
  for _, finding in ipairs(last_findings or {}) do
    raise(finding.key, finding.severity, finding.title, finding.detail)
  end

  missed(subject, ("exit code %d, %s"):format(result.code, quoted(cause)))
end

local function check_application()
  local available = {}

  for _, name in ipairs(watch.introspect and watch.introspect() or {}) do
    available[name] = true
  end

  state.commands = state.commands or {}

  for _, command in ipairs(COMMANDS) do
    if available[command.name] then
      run_command(command)
    end
  end
end

------------------------------------------------------------------------------------------------
-- The run
------------------------------------------------------------------------------------------------

-- The host lists any open finding that the report leaves out.
local MAX_FINDINGS_SHOWN = 20

local function describe_findings()
  local lines = {}

  for _, severity in ipairs({ "major", "minor" }) do
    for _, finding in ipairs(raised) do
      if finding.severity == severity and #lines < MAX_FINDINGS_SHOWN then
        local evidence = (finding.detail or ""):match("^[^\n]+")
        local line = ("- **%s** %s"):format(severity, quoted(finding.title))

        table.insert(lines, evidence and line .. ": " .. quoted(evidence) or line)
      end
    end
  end

  return lines
end

local function add_section(sections, heading, lines)
  if #lines > 0 then
    table.insert(sections, ("## %s\n\n%s"):format(heading, table.concat(lines, "\n")))
  end
end

check_logs()
check_commits()
check_host()
check_application()

local sections = {}

add_section(sections, "Findings", describe_findings())
add_section(sections, "Looked at", looked_at)
add_section(sections, "Not checked", not_checked)

return table.concat(sections, "\n\n")
