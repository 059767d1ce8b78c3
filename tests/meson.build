# One line for each suite, in alphabetical order.
unit_suites = files(
  # back ends
  'unit/io_format.c',
  'unit/io_sink.c',
  'unit/json_writer.c',
  'unit/logs_number.c',

  # collectives and whole runs
  'unit/collective_algorithms.c',
  'unit/concurrent_runs.c',

  # command line
  'unit/cli_config.c',
  'unit/cli_job_pool.c',
  'unit/cli_trace_size_search.c',

  # fuzzing
  'unit/fuzz_replay.c',

  # language
  'unit/lang_durations.c',
  'unit/lang_errors.c',
  'unit/lang_expressions.c',
  'unit/lang_files.c',
  'unit/lang_named_tasks.c',
  'unit/lang_random.c',
  'unit/lang_ranges.c',
  'unit/lang_statements.c',
  'unit/lang_tasks.c',
  'unit/support/pattern.c',

  # models
  'unit/models_max_min_solver.c',
  'unit/models_suboptions.c',

  # simulation
  'unit/sim_hierarchy.c',
  'unit/sim_link_stats_recorder.c',
  'unit/sim_noise.c',
  'unit/sim_schedule.c',
  'unit/sim_topology.c',

  # base
  'unit/base_chunk_list.c',
  'unit/base_event_queue.c',
  'unit/base_indexed_heap.c',
  'unit/base_packed_queue.c',
  'unit/base_units.c',
)

subdir('fuzz')

cunit = dependency('cunit', required: get_option('tests'), include_type: 'system')
if cunit.found()
  unit_tests = executable(
    'unit-tests',
    'unit/unit.c',
    unit_suites,
    fuzz_sources,
    c_args: '-DFUZZ_INPUTS="@0@"'.format(meson.current_source_dir() / 'fuzz/inputs'),
    dependencies: [cunit, cli_dep],
  )
  test('unit', unit_tests)
endif

subdir('bench')
