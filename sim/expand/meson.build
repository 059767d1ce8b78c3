sim_sources += files(
  'algorithm_selection.c',
  'block_collectives.c',
  'collectives.c',
  'expand.c',
  'expander.c',
  'limits.c',
  'local_statements.c',
  'loops.c',
  'messages.c',
  'nic_load.c',
  'timed_loops.c',
)
