# SPDX-License-Identifier: ISC
test('motion-banks', executable('test-motion-banks', 'test_banks.c', dependencies: ir_loading_dep),
  env: test_env, suite: 'unit', timeout: 240)
test('motion-chooser',
  executable('test-motion-chooser', 'test_chooser.c', dependencies: ir_loading_dep),
  env: test_env, suite: 'unit', timeout: 240)

if hdf5_dep.found()
  test('motion-sofa',
    executable('test-motion-sofa', 'test_sofa.c', 'sofa_files.c',
      dependencies: [ir_loading_dep, hdf5_dep.as_system()]),
    env: test_env, suite: ['unit', 'threads'], timeout: 240)
endif
