backend_sources += files('points.c', 'runs.c', 'sweep_page.c', 'template.c')
