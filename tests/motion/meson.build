# SPDX-License-Identifier: ISC
test('motion-banks', executable('test-motion-banks', 'test_banks.c', dependencies: ir_loading_dep),
  env: test_env, suite: 'unit', timeout: 240)
test('motion-chooser',
  executable('test-motion-chooser', 'test_chooser.c', dependencies: ir_loading_dep),
  env: test_env, suite: 'unit', timeout: 240)

if hdf5_dep.found()
  foreach name, suites : {'sofa': ['unit', 'threads'], 'sofa_faults': ['unit']}
    title = 'motion-' + name.replace('_', '-')
    test(title,
      executable('test-' + title, 'test_@0@.c'.format(name), 'sofa_files.c',
        dependencies: [ir_loading_dep, hdf5_dep.as_system()]),
      env: test_env, suite: suites, timeout: 240)
  endforeach
endif
