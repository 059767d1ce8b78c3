sim_sources += files(
  'algorithms.c',
  'hierarchical.c',
  'hypercubes.c',
  'kinds.c',
  'node_grouping.c',
  'pipelines.c',
  'rings.c',
  'steps.c',
  'trees.c',
)
