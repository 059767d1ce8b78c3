sim_sources += files(
  'builder.c',
  'intern.c',
  'operation.c',
  'reader.c',
  'schedule.c',
  'shared_lists.c',
)
