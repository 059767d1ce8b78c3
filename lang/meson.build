bison = find_program('bison')
flex = find_program('flex')

grammar = custom_target(
  'grammar',
  input: 'parse/grammar.y',
  output: ['grammar.c', 'grammar.h'],
  command: [bison, '-Wall', '-Werror', '--defines=@OUTPUT1@', '-o', '@OUTPUT0@', '@INPUT@'],
)
scanner = custom_target(
  'scanner',
  input: 'parse/scanner.l',
  output: 'scanner.c',
  command: [flex, '-Cfe', '-o', '@OUTPUT@', '@INPUT@'],
)

# The code that Flex and Bison generate triggers these warnings.
generated_lib = static_library(
  'lang-generated',
  grammar,
  scanner,
  c_args: cc.get_supported_arguments(
    '-Wno-conversion',
    '-Wno-missing-prototypes',
    '-Wno-sign-compare',
    '-Wno-unused-but-set-variable',
    '-Wno-unused-function',
    '-Wno-unused-parameter',
  ),
  include_directories: root,
  dependencies: glib,
)

lang_lib = static_library(
  'lang',
  grammar[1],
  files(
    'ast.c',
    'check/communication.c',
    'check/expressions.c',
    'check/output_items.c',
    'check/parameters.c',
    'check/scope.c',
    'check/statements.c',
    'eval/duration.c',
    'eval/file_data.c',
    'eval/functions.c',
    'eval/integers.c',
    'eval/interval_analysis.c',
    'eval/mt19937.c',
    'eval/named_tasks.c',
    'eval/numeric.c',
    'eval/progression.c',
    'eval/random.c',
    'eval/ranges.c',
    'eval/real.c',
    'eval/state.c',
    'eval/task_table.c',
    'eval/tasks.c',
    'eval/topology.c',
    'parse/backend_text.c',
    'parse/build_expr.c',
    'parse/build_stmt.c',
    'parse/c_arguments.c',
    'parse/c_tokens.c',
    'parse/hints.c',
    'parse/literals.c',
    'parse/mpi_advice.c',
    'parse/syntax_error.c',
    'parse/tokens.c',
    'program.c',
  ),
  link_whole: generated_lib,
  include_directories: root,
  dependencies: base_dep,
)
lang_dep = declare_dependency(
  link_with: lang_lib,
  include_directories: root,
  dependencies: base_dep,
)
