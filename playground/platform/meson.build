# The libraries, and the replacements for the files that need Linux, in the WebAssembly build.
library_options = ['warning_level=0', 'werror=false']
subproject('pcre2', default_options: library_options)
glib = subproject('glib', default_options: library_options).get_variable('glib_dep')
libcsv = subproject('libcsv', default_options: library_options).get_variable('libcsv_dep')
libm = declare_dependency() # part of libc
threads = declare_dependency()

add_project_arguments(
  '-D_LARGEFILE64_SOURCE', # getdents64()
  '-Wno-sign-conversion', # it reports each guint32 length that becomes a gssize
  '-isystem' + meson.current_source_dir(),
  language: 'c',
)
platform_sources = {
  'base': files('spill_arena.c', 'worker_thread.c'),
  'io': files('permissions.c', 'syncfs.c'),
  'cli': files('cpu_count.c'),
}
