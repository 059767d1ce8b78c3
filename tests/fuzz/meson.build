# The unit tests link these too, to replay the stored inputs in every build.
fuzz_sources = files(
  'benchmark.c',
  'invariants.c',
  'machine_files.c',
  'options.c',
  'pattern.c',
  'simulation.c',
  'table.c',
)

if get_option('fuzz')
  fuzz_targets = static_library(
    'fuzz-targets',
    fuzz_sources,
    dependencies: cli_dep,
  )
  foreach target : ['benchmark', 'graph', 'options', 'pattern', 'placement', 'simulation', 'table']
    executable(
      'fuzz-' + target,
      'entry.c',
      'mutate.c',
      c_args: '-DFUZZ_TARGET=fuzz_' + target,
      link_args: '-fsanitize=fuzzer',
      link_with: fuzz_targets,
      dependencies: cli_dep,
    )
  endforeach
endif
