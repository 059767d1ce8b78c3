sim_sources += files(
  'backlog.c',
  'collective_matching.c',
  'collective_progress.c',
  'collective_traffic.c',
  'counters.c',
  'critical_path_tracker.c',
  'deadlock_report.c',
  'engine.c',
  'match_table.c',
  'point_to_point.c',
  'task.c',
  'wait_for_graph.c',
)
