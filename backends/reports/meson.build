backend_sources += files(
  'analysis.c',
  'events.c',
  'interpret.c',
  'messages.c',
  'stats.c',
  'stats_network.c',
  'truth.c',
  'truth_instrument.c',
)
