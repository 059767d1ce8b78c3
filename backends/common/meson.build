backend_sources += files(
  'collective_calls.c',
  'communicators.c',
  'json_writer.c',
  'logs/aggregate.c',
  'logs/comments.c',
  'logs/number.c',
  'logs/outputs.c',
  'logs/tables.c',
  'mpi_calls.c',
  'operation_sizes.c',
)
