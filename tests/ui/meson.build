# SPDX-License-Identifier: ISC
test('ir-browsing', executable('test-ir-browsing', 'test_browsing.c', dependencies: ir_loading_dep),
  env: test_env, suite: 'unit', timeout: 240)

if not editor_enabled
  subdir_done()
endif

ui_test_deps = [test_support_dep, editor_view_dep, declare_dependency(link_with: editor_messages)]
rig = static_library('ui-rig', 'rig.c', dependencies: ui_test_deps)

# fontconfig keeps its configuration for good, as offsets that LeakSanitizer cannot follow.
ui_env = test_env + {'LSAN_OPTIONS': 'suppressions=' + meson.current_source_dir() / 'leaks.supp'}

foreach name, suites : {
  'text': ['unit'],
  'keyboard': ['unit'],
  'messages': ['unit'],
  'controls': ['unit'],
  'files': ['unit', 'threads'],
  'library': ['unit', 'threads'],
  'editing': ['unit'],
}
  program = executable('test-ui-' + name, 'test_@0@.c'.format(name),
    link_with: rig, dependencies: ui_test_deps)
  test('editor-' + name, program, env: ui_env, suite: suites, timeout: 300)
endforeach

test('editor-window', files('test_window.sh'),
  args: [
    executable('test-ui-window', 'test_window.c',
      dependencies: [ui_test_deps, dl_dep, dependency('x11')]),
    editor,
  ],
  env: ui_env, suite: 'host', timeout: 300)

if jack_dep.found()
  ui_where = executable('ui-where', 'where.c', link_with: rig, dependencies: ui_test_deps)
  test('editor-jalv', files('test_jalv.sh'),
    env: jack_test['env'] + {'LV2_PATH': lv2_build_path, 'PINFOLD_UI_WHERE': ui_where.full_path()},
    depends: [ui_where, editor, lv2_bundle, jack_probe, test_audio],
    suite: 'host', timeout: 300)
endif
