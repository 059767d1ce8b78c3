backend_sources += files(
  'damage.c',
  'fault_injector.c',
  'otf2_codec.c',
  'record_parsers.c',
  'sampler.c',
)
