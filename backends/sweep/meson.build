backend_sources += files(
  'csv.c',
  'log_sample.c',
  'sweep.c',
  'terminal_table.c',
)
