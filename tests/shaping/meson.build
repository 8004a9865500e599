# SPDX-License-Identifier: ISC
foreach name : ['analysis', 'reverb_time', 'shaping']
  test('ir-' + name, executable('test-ir-' + name, 'test_' + name + '.c', dependencies: ir_loading_dep),
    env: test_env + {'LOCPATH': ir_locale_folder}, depends: ir_locales, suite: 'unit', timeout: 240)
endforeach
