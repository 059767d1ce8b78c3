base_sources = files(
  'containers/block_store.c',
  'containers/chunk_list.c',
  'containers/event_queue.c',
  'containers/indexed_heap.c',
  'containers/packed_queue.c',
  'containers/pool.c',
  'containers/spill_file.c',
  'csv.c',
  'csv_records.c',
  'source.c',
  'suboptions.c',
  'suggest.c',
  'units.c',
  'usage_error.c',
)

base_dependencies = [glib, libm, libcsv, threads]
base_lib = static_library(
  'base',
  base_sources,
  platform_sources['base'],
  include_directories: root,
  dependencies: base_dependencies,
  implicit_include_directories: false, # or base/time.h would hide <time.h>
)
base_dep = declare_dependency(
  link_with: base_lib,
  include_directories: root,
  dependencies: base_dependencies,
)
