# SPDX-License-Identifier: ISC

# The command finds the library by its own place, so that a prefix can be moved.
library_from_bin = get_option('prefix') / get_option('libdir')
if not get_option('libdir').startswith('/') and not get_option('bindir').startswith('/')
  library_from_bin = '$ORIGIN'
  foreach folder : get_option('bindir').split('/')
    library_from_bin = library_from_bin / '..'
  endforeach
  library_from_bin = library_from_bin / get_option('libdir')
endif

# What every subcommand may use, the benchmark included.
cli_common_deps = [dependency('jansson'), m_dep, pinfold_dep]
cli_common_dep = declare_dependency(
  include_directories: '.',
  link_whole: static_library('pinfold-cli-common',
    'common/console.c', 'common/flags.c', 'common/settings_flags.c', 'common/target.c',
    'common/text.c',
    dependencies: cli_common_deps),
  dependencies: cli_common_deps,
)

pinfold_exe = executable('pinfold',
  'devices.c', 'info.c', 'input.c', 'jack.c', 'json.c', 'main.c', 'options.c', 'output.c',
  'pipeline.c', 'plot.c', 'render.c',
  dependencies: [bench_dep, cli_common_dep, live_dep, sndfile_dep, threads_dep],
  install: true,
  install_rpath: library_from_bin,
)

subdir('data')

# For scripts/demo.
make_dry = executable('make-dry', 'demo/make_dry.c', dependencies: [m_dep, sndfile_dep])
