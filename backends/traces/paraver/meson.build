backend_sources += files(
  'extrae_labels.c',
  'extrae_records.c',
  'labels.c',
  'layout.c',
  'paraver.c',
  'record_formatter.c',
  'records.c',
)
