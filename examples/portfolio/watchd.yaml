provider: anthropic
model: claude-haiku-5-5

# US dollars for all agents together. Critical ones are funded first, then the best rated.
daily_budget: 1.00

databases:
  shop: "${SHOP_READER_URL}"

reporting:
  telegram:
    bot_token: "${TELEGRAM_BOT_TOKEN}"
    recipients: "${TELEGRAM_CHAT_ID}"
  digest_at: "08:00" # spend, open findings and waiting plans, with no model
