# SPDX-License-Identifier: ISC
# Debian 12 has CLAP's headers only in the package dpf-source.
clap_dep = declare_dependency(compile_args: ['-idirafter', '/usr/share/dpf/distrho/src'])
clap_enabled = cc.has_header('clap/entry.h', dependencies: clap_dep, required: get_option('clap'))
summary('CLAP plugins', clap_enabled, bool_yn: true)
if not clap_enabled
  subdir_done()
endif

# With the editor, it is linked as that is: see ../ui/meson.build.
clap_plugin = shared_module('pinfold', 'audio.c', 'embedded.c', 'params.c', 'plugin.c', 'state.c',
  editor_enabled ? 'gui.c' : [],
  name_prefix: '',
  name_suffix: 'clap',
  c_args: '-DWITH_EDITOR=@0@'.format(editor_enabled.to_int()),
  dependencies: [clap_dep, common_dep, dl_dep, dependency('libxxhash'), editor_enabled ? editor_dep : []],
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,-z,nodelete', '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  link_depends: 'exports.map',
  install: true,
  install_dir: get_option('libdir') / 'clap',
  install_rpath: '$ORIGIN/..',
)
