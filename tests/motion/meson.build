# SPDX-License-Identifier: ISC
if not mysofa_dep.found()
  subdir_done()
endif

test('ir-sofa', executable('test-ir-sofa', 'test_sofa.c', dependencies: ir_loading_dep),
  env: test_env, suite: 'unit', timeout: 240)
