# SPDX-License-Identifier: ISC
lv2_sources = files('memo.c', 'plugin.c', 'receive.c', 'salvage.c', 'send.c',
  'session_files.c', 'state.c')

lv2_plugin = shared_module('pinfold', lv2_sources,
  name_prefix: '',
  dependencies: [common_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
  link_args: plugin_link_args,
  install: true,
  install_dir: lv2_install_dir,
  install_rpath: lv2_install_rpath,
)

# The bundle once more in the build tree, as links, for LV2_PATH. It lies as deep as the binaries'
# own folders do, so that their run paths hold there too.
lv2_build_path = meson.project_build_root() / 'lv2'
lv2_bundle = custom_target('lv2-bundle',
  input: [lv2_plugin, turtle, rooms],
  output: 'bundle.stamp',
  command: [
    find_program('link-bundle'), '@OUTPUT@', lv2_build_path / 'pinfold.lv2', '@INPUT@',
    editor_enabled ? ['plugin/ui/pinfold-ui.so'] : [],
  ],
  build_by_default: true,
)
