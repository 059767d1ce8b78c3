backend_sources += files(
  'callgrind.c',
  'profile.c',
)
