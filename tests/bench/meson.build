# SPDX-License-Identifier: ISC
bench_test_deps = [bench_rows_dep, pinfold_dep, test_support_dep]
test('bench-parts', executable('test-bench-parts', 'test_parts.c', dependencies: bench_test_deps),
  suite: 'unit', timeout: 300)
test('bench-rows', executable('test-bench-rows', 'test_rows.c', dependencies: bench_test_deps),
  suite: ['unit', 'threads'], timeout: 300)

probe_module = shared_module('fake-probes', 'probe_module.c',
  name_prefix: '',
  include_directories: [bench_include, tests_include],
  link_with: [engine_base, test_support],
  dependencies: dl_dep,
  gnu_symbol_visibility: 'hidden',
)

bench_env = test_env + {'PINFOLD': pinfold_exe.full_path()}
peers = is_disabler(peers_exe) ? [] : [peers_exe]
peers_env = bench_env + {'PINFOLD_PEERS': peers.length() > 0 ? peers_exe.full_path() : ''}
test('bench-cpu', files('test_cpu.sh'), env: bench_env,
  depends: [pinfold_exe, ladspa_plugin, lv2_plugin], suite: 'host', timeout: 600)
if jack_dep.found() and liblo_dep.found()
  test('bench-motion', files('test_motion.sh'), env: bench_env, depends: [pinfold_exe, test_audio],
    suite: 'host', timeout: 600)
endif
test('bench-peers', files('test_peers.sh'), env: peers_env, depends: [pinfold_exe, peers],
  suite: 'host', timeout: 600)
# The script for a real GPU runs on the fake one too, so that it does not first fail on a card.
foreach name, script : {
  'gpu': 'fake_gpu', 'suites': 'fake_suites', 'crowds': 'fake_crowds', 'probes': 'gpu'}
  test('bench-fake-' + name, files('test_@0@.sh'.format(script)),
    env: bench_env + {
      'PINFOLD_GPU_MODULE': probe_module.full_path(), 'PINFOLD_PROBES': probe_module.full_path(),
      'FAKE_GPU': fake_gpu.full_path()},
    depends: [pinfold_exe, probe_module, fake_gpu, ladspa_plugin, lv2_plugin],
    suite: 'host', timeout: 600)
endforeach
test('bench-gpu', files('test_gpu.sh'), env: bench_env, depends: [pinfold_exe, gpu_module, probes_module],
  suite: 'gpu', is_parallel: false, timeout: 600)
