backend_sources += files(
  'goal.c',
  'lowering.c',
  'simgrid.c',
  'simgrid_platform.c',
)
