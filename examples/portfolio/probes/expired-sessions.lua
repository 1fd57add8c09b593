local result =
  watch.sql("shop", "SELECT count(*) AS expired FROM sessions WHERE expires_at < CURRENT_TIMESTAMP")

-- A call that fails returns "Error: …".
if type(result) == "string" then
  error(result)
end

local expired = result.rows[1].expired
local summary = ("%d expired sessions are in the database"):format(expired)

if expired > args.max_expired then
  watch.finding({ key = "expired-sessions", severity = "minor", title = summary })
end

return summary .. "."
