sim_sources = files(
  'action.c',
  'containers/agenda.c',
  'containers/heap.c',
  'containers/pool.c',
  'containers/store.c',
  'containers/stream.c',
  'containers/worker.c',
  'engine/channels.c',
  'engine/counters.c',
  'engine/diagnosis.c',
  'engine/engine.c',
  'engine/explainer.c',
  'engine/meetings.c',
  'engine/post.c',
  'engine/stalls.c',
  'engine/task.c',
  'expand/catalog.c',
  'expand/collectives.c',
  'expand/events.c',
  'expand/expand.c',
  'expand/expander.c',
  'expand/loops.c',
  'expand/messages.c',
  'expand/planner.c',
  'explanation.c',
  'hierarchy.c',
  'lines.c',
  'matrix.c',
  'readings.c',
  'run.c',
  'schedule.c',
  'time_cursor.c',
  'timeline.c',
  'units.c',
  'usage.c',
)
subdir('models')

sim_dependencies = [lang_dep, dependency('threads')]
sim_lib = static_library(
  'sim',
  sim_sources,
  dependencies: sim_dependencies,
  implicit_include_directories: false, # or sim/time.h would hide <time.h>
)
sim_dep = declare_dependency(link_with: sim_lib, dependencies: sim_dependencies)
