backend_sources += files(
  'cms.c',
  'events.c',
  'lifecycle.c',
)
