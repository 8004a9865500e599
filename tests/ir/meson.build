# SPDX-License-Identifier: ISC
ir_test_deps = [engine_internal_dep, test_support_dep]
ir_loading = static_library('ir-loading', 'loading.c', dependencies: ir_test_deps)
ir_loading_dep = declare_dependency(
  include_directories: '.', link_with: ir_loading, dependencies: ir_test_deps)

# Each test, and what else it depends on.
ir_tests = {
  'conf': [], 'corpus': [], 'exhaustion': [test_scarcity_dep],
  'dry': [], 'fconvolver': [], 'files': [], 'large': [], 'layouts': [], 'resampling': [],
  'text': [],
}
if mpg123_dep.found()
  ir_tests += {'mpeg': [test_scarcity_dep]}
endif

# A locale with decimal commas, as a host may have. Without its sources, that case is skipped.
# Only that test gets LOCPATH: with it glibc's newlocale leaks, which libraries under HDF5 call.
ir_locales = []
ir_locale_folder = meson.current_build_dir()
localedef = find_program('localedef', required: false)
if localedef.found() and import('fs').exists('/usr/share/i18n/locales/de_DE')
  ir_locales = custom_target('de_DE', output: 'de_DE',
    command: [localedef, '-i', 'de_DE', '-f', 'ISO-8859-1', '@OUTPUT@'])
endif

foreach name, extra : ir_tests
  test('ir-' + name,
    executable('test-ir-' + name, 'test_' + name + '.c',
      link_with: ir_loading, dependencies: ir_test_deps + extra),
    env: test_env + (name == 'text' ? {'LOCPATH': ir_locale_folder} : {}), depends: ir_locales,
    suite: {'large': ['unit', 'threads'], 'fconvolver': 'host'}.get(name, 'unit'), timeout: 240)
endforeach

test('ir-circuits',
  executable('test-ir-circuits', 'test_circuits.c', 'circuits_apo.c', 'circuits_brutefir.c',
    'circuits_camilla.c', 'circuits_chains.c', link_with: ir_loading, dependencies: ir_test_deps),
  env: test_env, suite: 'unit', timeout: 240)

foreach name : ['conf', 'sound', 'text']
  test('ir-seeds-' + name,
    executable('replay-' + name, test_replay, 'fuzz_' + name + '.c', dependencies: ir_test_deps),
    args: meson.current_source_dir() / 'seeds' / name, suite: 'unit', timeout: 120)
  if get_option('fuzzers')
    # The loader is compiled again, to give the fuzzer its coverage.
    executable('fuzz-' + name, 'fuzz_' + name + '.c', ir_sources, sound_sources,
      c_args: '-fsanitize=fuzzer', link_args: '-fsanitize=fuzzer', dependencies: ir_test_deps)
  endif
endforeach
