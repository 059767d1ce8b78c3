project(
  'ncsim',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.63',
  default_options: ['warning_level=3', 'werror=true', 'buildtype=release', 'b_lto=true'],
)

cc = meson.get_compiler('c')
oldest = {'gcc': '16', 'clang': '22', 'emscripten': '4.0.9'}
assert(
  cc.get_id() in oldest and cc.version().version_compare('>=' + oldest[cc.get_id()]),
  'ncsim needs GCC 16 or Clang 22, named by CC; the playground needs Emscripten 4.0.9',
)
add_project_arguments(
  '-std=c23', # Meson's c_std knows this name only from 1.4 on
  '-D_GNU_SOURCE',
  '-DNCSIM_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-ffp-contract=off', # fused arithmetic would make results depend on the processor
    '-fno-tree-slp-vectorize', # wide loads of fields just stored one by one stall the engine
    '-Wconversion',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
  ),
  language: 'c',
)

root = include_directories('.')
is_webassembly = host_machine.system() == 'emscripten'
if is_webassembly
  subdir('playground/platform')
else
  glib = dependency('glib-2.0', version: '>=2.72', include_type: 'system')
  libm = cc.find_library('m')
  libcsv = cc.find_library('csv', has_headers: 'csv.h') # it has no pkg-config file
  threads = dependency('threads')
  platform_sources = {
    'base': files('base/containers/spill_arena.c', 'base/containers/worker_thread.c'),
    'io': files('backends/io/permissions.c'),
    'cli': files('cli/cpu_count.c'),
  }
endif

subdir('base')
subdir('lang')
subdir('sim')
subdir('backends')
subdir('cli')
if is_webassembly
  subdir('playground')
  subdir_done()
endif

ncsim = executable('ncsim', main_sources, dependencies: cli_dep, install: true)
subdir('tests')

docdir = get_option('datadir') / 'doc/ncsim'
install_subdir('examples', install_dir: get_option('datadir') / 'ncsim')
install_subdir('docs', install_dir: docdir)
install_data('CHANGELOG.md', 'LICENSE', install_dir: docdir)
