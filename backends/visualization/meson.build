subdir('chart')
subdir('sweep_page')

backend_sources += files(
  'activity.c',
  'caption.c',
  'collective_summary.c',
  'html.c',
  'page_analysis.c',
  'page_collectives.c',
  'page_data.c',
  'page_json.c',
  'page_links.c',
  'page_logs.c',
  'page_nodes.c',
  'page_source.c',
  'page_template.c',
  'page_timeline.c',
  'page_traffic.c',
  'svg.c',
  'svg_canvas.c',
  'svg_grid.c',
  'svg_operations.c',
  'terminal.c',
  'timeline_view.c',
  'view_window.c',
  'window_selection.c',
)
