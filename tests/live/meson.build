# SPDX-License-Identifier: ISC
test('live', executable('test-live', 'main.c', 'rig.c', 'blend_cases.c', 'control_cases.c',
    'layer_cases.c', 'safety_cases.c',
    dependencies: [test_support_dep, engine_internal_dep, test_scarcity_dep, guard_dep]),
  env: test_env, suite: ['unit', 'threads'], timeout: 300)
