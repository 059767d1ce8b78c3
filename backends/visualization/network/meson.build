backend_sources += files(
  'diagram.c',
  'edge_geometry.c',
  'edge_series.c',
  'graph_layout.c',
  'layout.c',
  'network_svg.c',
  'page_network.c',
  'ring_layouts.c',
  'torus_layout.c',
  'traffic.c',
  'tree_layout.c',
)
