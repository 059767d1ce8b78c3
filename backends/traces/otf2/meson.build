backend_sources += files(
  'definitions.c',
  'events.c',
  'filter.c',
  'instrumented_events.c',
  'local_definitions.c',
  'locations.c',
  'mpi_records.c',
  'otf2.c',
  'regions.c',
)
