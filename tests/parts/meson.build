# SPDX-License-Identifier: ISC
foreach name : ['memory', 'plan', 'spectra_table']
  test('parts-' + name.replace('_', '-'),
    executable('test-parts-' + name, 'test_' + name + '.c', dependencies: [engine_internal_dep, test_support_dep]),
    suite: 'unit', timeout: 120)
endforeach

if is_variable('cuda_headers_dep')
  test('parts-express',
    executable('test-parts-express', 'test_express.c', '../../engine/cuda/express.c',
      include_directories: '../..', dependencies: [engine_internal_dep, test_support_dep, cuda_headers_dep]),
    suite: 'unit', timeout: 300)
endif
