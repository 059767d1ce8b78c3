backend_sources += files(
  'escape.c',
  'file_tree.c',
  'locked_directory.c',
  'manifest.c',
  'output.c',
  'output_stream.c',
  'replacement.c',
  'sink.c',
  'staging_directory.c',
  'transaction.c',
)
backend_sources += platform_sources['io']

zlib = dependency('zlib', required: get_option('gzip'), include_type: 'system')
if zlib.found()
  backend_sources += files('gzip.c')
  backend_dependencies += declare_dependency(dependencies: zlib, compile_args: '-DHAVE_GZIP')
endif

zstd = dependency('libzstd', required: get_option('zstd'), include_type: 'system')
if zstd.found()
  backend_sources += files('zstd.c')
  backend_dependencies += declare_dependency(dependencies: zstd, compile_args: '-DHAVE_ZSTD')
endif
