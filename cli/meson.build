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

# The command takes its own copy of the loader's decoding of text, as it does of sound_sources.
table_sources = files('csv.c', 'trajectory.c', '../engine/ir/common/text.c')

pinfold_exe = executable('pinfold',
  'batch.c', 'batch_list.c', 'devices.c', 'export.c', 'facts.c', 'facts_json.c', 'facts_text.c',
  'info.c', 'input.c', 'jack.c', 'loaded.c', 'main.c', 'options.c', 'output.c', 'panel.c',
  'path_map.c', 'pipeline.c', 'plot.c', 'render.c', 'rendering.c', 'tags.c', sound_sources,
  table_sources,
  dependencies: [bench_dep, live_dep, program_dep, sndfile_dep, threads_dep],
  install: true,
  install_rpath: library_from_bin,
)

subdir('data')

# For scripts/demo.
make_dry = executable('make-dry', 'demo/make_dry.c', dependencies: [m_dep, sndfile_dep])
