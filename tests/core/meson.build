# SPDX-License-Identifier: ISC
foreach name : ['memory', 'plan', 'spectra_table']
  test('core-' + name.replace('_', '-'),
    executable('test-core-' + name, 'test_' + name + '.c', dependencies: [engine_internal_dep, test_support_dep]),
    suite: 'unit', timeout: 120)
endforeach

if is_variable('cuda_headers_dep')
  test('core-express',
    executable('test-core-express', 'test_express.c', '../../engine/cuda/express.c',
      include_directories: '../..', dependencies: [engine_internal_dep, test_support_dep, cuda_headers_dep]),
    suite: 'unit', timeout: 300)
endif
