# SPDX-License-Identifier: ISC
cc.has_header('ladspa.h', required: true)
slot_sources = files('slots.c')
slot_deps = [common_dep, dependency('inih')]

ladspa_build_path = meson.current_build_dir()
ladspa_plugin = shared_module('pinfold', 'plugin.c', slot_sources,
  name_prefix: '',
  dependencies: slot_deps,
  gnu_symbol_visibility: 'hidden',
  link_args: plugin_link_args,
  install: true,
  install_dir: get_option('libdir') / 'ladspa',
  install_rpath: '$ORIGIN/..',
)
