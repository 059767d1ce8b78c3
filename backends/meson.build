backend_sources = files('backend.c')
backend_dependencies = [sim_dep]
subdir('io')
subdir('common')
subdir('sweep')
subdir('traces')
subdir('reports')
subdir('exports')
subdir('visualization')
subdir('damage')

backends_lib = static_library('backends', backend_sources, dependencies: backend_dependencies)
backends_dep = declare_dependency(link_with: backends_lib, dependencies: backend_dependencies)
