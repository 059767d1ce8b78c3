sim_sources += files(
  'fabric/pair_table.c',
  'fabric/parameters.c',
  'fabric/protocol.c',
  'flow/bottleneck_groups.c',
  'flow/flow_transport.c',
  'flow/max_min_solver.c',
  'loggops/loggops.c',
  'loggops/parameters.c',
  'logical/collective_timing.c',
  'logical/logical.c',
  'network.c',
)
