sim_sources += files(
  'hierarchy.c',
  'nodes.c',
  'noise.c',
  'placement.c',
  'topologies/dragonfly.c',
  'topologies/fat_tree.c',
  'topologies/star.c',
  'topologies/torus.c',
  'topology.c',
)
