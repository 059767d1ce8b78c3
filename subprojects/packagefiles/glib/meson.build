# Replaces GLib's own meson.build, whose several hundred compiler checks take minutes under
# Emscripten. There is one target, wasm32 with musl, so this file states their results.
project('glib', 'c', version: '2.74.6', license: 'LGPL-2.1-or-later')

version = meson.project_version().split('.')
public_config = configuration_data({
  'GLIB_MAJOR_VERSION': version[0], 'GLIB_MINOR_VERSION': version[1],
  'GLIB_MICRO_VERSION': version[2],
  'GLIB_HAVE_ALLOCA_H': true, 'GLIB_STATIC_COMPILATION': true, 'GLIB_USING_SYSTEM_PRINTF': true,
  'G_ATOMIC_LOCK_FREE': true, 'G_HAVE_GNUC_VISIBILITY': true, 'G_HAVE_GROWING_STACK': 0,
  'glib_os': '#define G_OS_UNIX', 'glib_vacopy': '#define G_VA_COPY va_copy',
  'glib_extension': '', 'g_threads_impl_def': 'POSIX',

  'gint16': 'short', 'gint16_modifier': '"h"', 'gint16_format': '"hi"', 'guint16_format': '"hu"',
  'gint32': 'int', 'gint32_modifier': '""', 'gint32_format': '"i"', 'guint32_format': '"u"',
  'gint64': 'long long', 'gint64_modifier': '"ll"', 'gint64_format': '"lli"',
  'guint64_format': '"llu"', 'gint64_constant': '(val##LL)', 'guint64_constant': '(val##ULL)',
  'glib_size_type_define': 'long', 'glib_msize_type': 'LONG', 'gsize_modifier': '"l"',
  'gssize_modifier': '"l"', 'gsize_format': '"lu"', 'gssize_format': '"li"',
  'glib_intptr_type_define': 'long', 'gintptr_modifier': '"l"', 'gintptr_format': '"li"',
  'guintptr_format': '"lu"', 'glib_gpi_cast': '(glong)', 'glib_gpui_cast': '(gulong)',
  'glib_void_p': 4, 'glib_long': 4, 'glib_size_t': 4, 'glib_ssize_t': 4,
  'gintbits': 32, 'glongbits': 32, 'gsizebits': 32,
  'g_byte_order': 'G_LITTLE_ENDIAN', 'g_bs_native': 'LE', 'g_bs_alien': 'BE',

  'g_pollin': 1, 'g_pollpri': 2, 'g_pollout': 4, 'g_pollerr': 8, 'g_pollhup': 16, 'g_pollnval': 32,
  'g_af_unix': 1, 'g_af_inet': 2, 'g_af_inet6': 10,
  'g_msg_oob': 1, 'g_msg_peek': 2, 'g_msg_dontroute': 4,
  'g_pollfd_format': '"%d"', 'g_pid_type': 'int', 'g_pid_format': '"i"', 'g_module_suffix': 'so',
  'g_dir_separator': '/', 'g_searchpath_separator': ':',
})
configure_file(input: 'glib/glibconfig.h.in', output: 'glibconfig.h', configuration: public_config)

private_config = configuration_data({
  'GETTEXT_PACKAGE': '"glib20"', 'GLIB_LOCALE_DIR': '""', 'GLIB_CHARSETALIAS_DIR': '""',
  'GLIB_INTERFACE_AGE': 6, 'GLIB_BINARY_AGE': 7406, 'ALIGNOF_GUINT32': 4, 'ALIGNOF_GUINT64': 8,
  'ALIGNOF_UNSIGNED_LONG': 4, 'SIZEOF_CHAR': 1,
  'SIZEOF_INT': 4, 'SIZEOF_LONG': 4, 'SIZEOF_LONG_LONG': 8,
  'SIZEOF_SIZE_T': 4, 'SIZEOF_VOID_P': 4, 'SIZEOF_WCHAR_T': 4, 'THREADS_POSIX': 1,
  'ENABLE_NLS': 1, 'USE_SYSTEM_PRINTF': 1, '_GNU_SOURCE': 1,
})
foreach feature : [
  'C99_SNPRINTF', 'C99_VSNPRINTF', 'CLOCK_GETTIME', 'CODESET', 'DIRENT_H', 'GMTIME_R',
  'LANGINFO_CODESET', 'LANGINFO_TIME', 'LOCALTIME_R', 'LSTAT', 'MMAP', 'NEWLOCALE',
  'POSIX_MEMALIGN', 'PTHREAD_CONDATTR_SETCLOCK', 'READLINK', 'SETENV', 'STDINT_H', 'STPCPY',
  'STRERROR_R', 'STRTOD_L', 'SYS_RESOURCE_H', 'SYS_SELECT_H',
  'SYS_TIME_H', 'UNISTD_H', 'UNIX98_PRINTF', 'UNSETENV', 'USELOCALE', 'VASPRINTF', 'VSNPRINTF',
]
  private_config.set('HAVE_' + feature, 1)
endforeach
configure_file(output: 'config.h', configuration: private_config)

# The files that ncsim needs. If the linker reports an undefined g_ symbol, add its file.
sources = ['glib/libcharset/localcharset.c']
foreach name : [
  'garcbox', 'garray', 'gatomic', 'gbase64', 'gbitlock', 'gbytes', 'gcharset', 'gchecksum',
  'gconvert', 'gdate', 'gdatetime', 'gdir', 'genviron', 'gerror', 'gfileutils', 'ggettext', 'ghash',
  'glib-init', 'glist', 'gmain', 'gmappedfile', 'gmarkup', 'gmem', 'gmessages', 'gpattern',
  'gprintf', 'gqsort', 'gquark', 'gqueue', 'grand', 'grcbox', 'grefcount', 'gregex', 'gshell',
  'gslice', 'gslist', 'gstdio', 'gstrfuncs', 'gstring', 'gstringchunk', 'gtestutils',
  'gthread-posix', 'gthread', 'gtimer', 'gtimezone', 'gtranslit', 'gtree', 'gunidecomp', 'guniprop',
  'gutf8', 'gutils',
]
  sources += f'glib/@name@.c'
endforeach

glib_dep = declare_dependency(
  link_with: static_library(
    'glib-2.0',
    sources,
    include_directories: 'glib',
    c_args: ['-DGLIB_COMPILATION', '-DG_LOG_DOMAIN="GLib"', '-w'],
    dependencies: subproject('pcre2').get_variable('pcre2_dep'),
  ),
  include_directories: include_directories('.', 'glib', is_system: true),
)
license_file = files('COPYING')
