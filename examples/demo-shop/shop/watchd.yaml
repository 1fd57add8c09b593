# The demo is about the shop, so your own machine's disk, memory and load stay out of it.
tools:
  system_metrics: false
