backend_sources += files(
  'block_statistics.c',
  'collectives.c',
  'phases.c',
  'ranklog.c',
  'region_phases.c',
)
