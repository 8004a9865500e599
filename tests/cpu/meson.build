# SPDX-License-Identifier: ISC
cpu_test_deps = [engine_internal_dep, test_support_dep]
cpu_rig = static_library('cpu-rig', 'driver.c', 'rig.c', dependencies: cpu_test_deps)

test('cpu-kernels',
  executable('test-cpu-kernels', 'test_kernels.c', 'sixteen_wide.c',
    c_args: cc.get_supported_arguments('-Wno-psabi'), dependencies: cpu_test_deps),
  suite: 'unit', timeout: 120)

# A set that the machine lacks gives way to its best.
test_cpu_head = executable('test-cpu-head', 'test_head.c',
  link_with: cpu_rig, dependencies: cpu_test_deps)
foreach name : instruction_sets.keys()
  test('cpu-head-' + name, test_cpu_head, env: {'PINFOLD_SIMD': name}, suite: 'unit', timeout: 120)
endforeach

foreach name : ['lanes', 'workers']
  test('cpu-' + name,
    executable('test-cpu-' + name, 'test_' + name + '.c',
      link_with: cpu_rig, dependencies: cpu_test_deps),
    suite: ['unit', 'threads'], timeout: 240)
endforeach

test('cpu-exhaustion',
  executable('test-cpu-exhaustion', 'test_exhaustion.c',
    link_with: cpu_rig, dependencies: [cpu_test_deps, test_scarcity_dep]),
  suite: 'unit', timeout: 120)
