backend_sources += files(
  'chrome.c',
  'counters.c',
  'instrumented_slices.c',
  'messages.c',
  'slices.c',
)
