# SPDX-License-Identifier: ISC
foreach name : ['memory', 'plan', 'spectra_table']
  test('core-' + name.replace('_', '-'),
    executable('test-core-' + name, 'test_' + name + '.c', dependencies: [engine_internal_dep, test_support_dep]),
    suite: 'unit', timeout: 120)
endforeach
