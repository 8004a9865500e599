# SPDX-License-Identifier: ISC
foreach name : ['health', 'memory', 'plan', 'spectra_table']
  test('parts-' + name.replace('_', '-'),
    executable('test-parts-' + name, 'test_' + name + '.c', dependencies: [engine_internal_dep, test_support_dep]),
    suite: 'unit', timeout: 120)
endforeach

if is_variable('cuda_headers_dep')
  test('parts-wait-streams',
    executable('test-parts-wait-streams', 'test_wait_streams.c', '../../engine/cuda/wait_streams.c',
      include_directories: '../..', dependencies: [engine_internal_dep, test_support_dep, cuda_headers_dep]),
    suite: 'unit', timeout: 300)
endif
