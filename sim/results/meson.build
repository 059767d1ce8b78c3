sim_sources += files(
  'collective_messages.c',
  'counter_snapshots.c',
  'entry_sort.c',
  'span_iterator.c',
  'time_cursor.c',
  'timeline.c',
)
