cli_library = static_library(
  'cli',
  'arguments.c',
  'help.c',
  'input_files.c',
  'options.c',
  'config.c',
  'output_options.c',
  'run_backends.c',
  'trace_size_search.c',
  'sweep/dimension.c',
  'sweep/files.c',
  'sweep/job_pool.c',
  'sweep/plan.c',
  'sweep/quantity.c',
  'sweep/range.c',
  'sweep/runner.c',
  'sweep/shards.c',
  'sweep/tolerance.c',
  'sweep/variable.c',
  platform_sources['cli'],
  include_directories: root,
  dependencies: [glib, libm, backends_dep, sim_dep, lang_dep],
)
cli_dep = declare_dependency(
  link_with: cli_library,
  include_directories: root,
  dependencies: [glib, libm, backends_dep, sim_dep, lang_dep],
)

# The root's meson.build defines the executable, so that it is at the top of the build directory.
main_sources = files(
  'calibrate.c',
  'console.c',
  'main.c',
  'memory_budget.c',
  'progress.c',
  'signals.c',
  'summary.c',
  'sweep_command.c',
)

install_man('ncsim.1')
install_data('completion.bash', install_dir: get_option('datadir') / 'bash-completion/completions', rename: 'ncsim')
