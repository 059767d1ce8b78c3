sim_sources += files(
  'communication_matrix.c',
  'critical_path.c',
  'line_totals.c',
  'link_stats.c',
  'link_stats_recorder.c',
  'node_summary.c',
  'path_totals.c',
  'port_stats.c',
  'port_stats_recorder.c',
  'route_delays.c',
  'transfer_rates.c',
  'utilization.c',
)
