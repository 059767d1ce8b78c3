# The 8-bit library without its JIT compiler, for GRegex. It follows NON-AUTOTOOLS-BUILD.
project('pcre2', 'c', version: '10.42', license: 'BSD-3-Clause')

configure_file(input: 'src/config.h.generic', output: 'config.h', copy: true)
configure_file(input: 'src/pcre2.h.generic', output: 'pcre2.h', copy: true)
sources = [configure_file(input: 'src/pcre2_chartables.c.dist', output: 'chartables.c', copy: true)]
foreach name : [
  'auto_possess', 'compile', 'config', 'context', 'dfa_match', 'error', 'extuni', 'find_bracket',
  'jit_compile', 'match', 'match_data', 'newline', 'ord2utf', 'pattern_info', 'script_run',
  'string_utils', 'study', 'substring', 'tables', 'ucd', 'valid_utf', 'xclass',
]
  sources += f'src/pcre2_@name@.c'
endforeach

pcre2_dep = declare_dependency(
  link_with: static_library(
    'pcre2-8',
    sources,
    include_directories: 'src',
    c_args: ['-DHAVE_CONFIG_H', '-DHAVE_MEMMOVE', '-DPCRE2_CODE_UNIT_WIDTH=8', '-DSUPPORT_UNICODE'],
  ),
  include_directories: '.',
)
license_file = files('LICENCE')
