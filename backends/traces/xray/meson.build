backend_sources += files(
  'instrumented.c',
  'xray.c',
)
