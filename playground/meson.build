executable(
  'simulator_module',
  main_sources,
  'describe.c',
  dependencies: cli_dep,
  link_args: [
    # A higher level runs wasm-opt, and conda-forge pairs Emscripten with one that is too old.
    '-O1',
    '-Wno-version-check',
    '-Wl,--strip-all',
    '-sDEFAULT_TO_CXX=0', # or the first link compiles the C++ library
    '-sMODULARIZE',
    '-sENVIRONMENT=web,worker', # that code needs nothing that Node.js lacks
    '-sINVOKE_RUN=0',
    '-sEXPORTED_FUNCTIONS=_main,_describe_pattern',
    '-sEXPORTED_RUNTIME_METHODS=FS,callMain,ccall',
    '-sDYNAMIC_EXECUTION=0',
    '-sSTACK_SIZE=8MB', # as on Linux
    '-sINITIAL_HEAP=8MB',
    '-sALLOW_MEMORY_GROWTH',
    '-sMAXIMUM_MEMORY=2GB',
    '-sABORTING_MALLOC',
  ],
)

emscripten_root = run_command('em-config', 'EMSCRIPTEN_ROOT', check: true).stdout().strip()
custom_target(
  output: 'licenses.txt',
  command: [
    find_program('join_licenses.sh'),
    files('notice.txt'),
    'ncsim', files('../LICENSE'),
    'GLib and libcsv', subproject('glib').get_variable('license_file'),
    'PCRE2', subproject('pcre2').get_variable('license_file'),
    'Emscripten', emscripten_root / 'LICENSE',
    'musl', emscripten_root / 'system/lib/libc/musl/COPYRIGHT',
  ],
  capture: true,
  build_by_default: true,
)
