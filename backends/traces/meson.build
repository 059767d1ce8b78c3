subdir('callgrind')
subdir('chrome')
subdir('cms')
subdir('kineto')
subdir('paraver')
subdir('ranklog')
subdir('xray')

backend_sources += files(
  'function_names.c',
  'region_names.c',
)

otf2 = dependency('otf2', version: '>=3.0', required: get_option('otf2'), include_type: 'system')
if otf2.found()
  subdir('otf2')
  backend_dependencies += declare_dependency(dependencies: otf2, compile_args: '-DHAVE_OTF2')
endif
