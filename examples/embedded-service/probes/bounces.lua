local stats = watch.mail_stats(10)

-- A call that fails returns "Error: …".
if type(stats) == "string" then
  error(stats)
end

local summary = ("%d of the last %d mails bounced"):format(stats.bounced, stats.total)

if stats.bounced * 100 > stats.total * args.max_percent then
  watch.finding({ key = "bounces", severity = "major", title = "Mail is bouncing", detail = summary })
end

return summary .. "."
