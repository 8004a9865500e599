# SPDX-License-Identifier: ISC
if not editor_enabled
  subdir_done()
endif

view_deps = [common_dep, threads_dep, dependency('cairo-ft'), dependency('fontconfig'), dependency('xkbcommon')]

# All that needs neither a host nor a display, which tests drive directly.
editor_view = static_library('pinfold-view',
  'browser.c', 'browser_panel.c', 'compare.c', 'controls.c', 'curves.c', 'engine_panel.c',
  'entries.c', 'export_panel.c', 'exporter.c', 'field.c', 'handles.c', 'head_map.c', 'head_panel.c', 'header.c', 'history.c',
  'input.c', 'keyboard.c', 'keys.c', 'knobs.c', 'layer_picture.c', 'layers.c', 'lettering.c',
  'measurements.c', 'memo.c', 'meters.c', 'model.c', 'notices.c', 'paint.c', 'panels.c', 'path_file.c',
  'paths.c', 'picture.c', 'picture_worker.c', 'scene.c', 'sources.c', 'status.c',
  'stepper.c', 'taper.c', 'task.c', 'text.c', 'tone_handles.c', 'user_lists.c', 'view.c', 'walk.c', 'waveform.c',
  'widgets.c', 'zoom.c',
  dependencies: view_deps,
  gnu_symbol_visibility: 'hidden',
)
editor_view_dep = declare_dependency(
  include_directories: include_directories('..'),
  link_with: editor_view,
  dependencies: view_deps,
)

# What an adapter links, for editor.h.
editor_dep = declare_dependency(
  link_with: static_library('pinfold-editor', 'editor.c', 'pane.c', 'transfer.c',
    dependencies: [editor_view_dep, dependency('x11')],
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: [editor_view_dep, dependency('x11')],
)
editor_messages = static_library('pinfold-editor-messages', 'messages.c',
  dependencies: common_dep, gnu_symbol_visibility: 'hidden')

# nodelete: a thread that is still reading a large matrix is left to end by itself.
# The version script also hides _end and its kin, which linking with Xlib would export.
editor = shared_module('pinfold-ui', 'lv2_ui.c',
  name_prefix: '',
  link_with: editor_messages,
  dependencies: editor_dep,
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,-z,nodelete', '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  link_depends: 'exports.map',
  install: true,
  install_dir: lv2_install_dir,
  install_rpath: lv2_install_rpath,
)
