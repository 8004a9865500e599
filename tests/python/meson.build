# SPDX-License-Identifier: ISC
# Not in the suite `threads`: ThreadSanitizer ends a child that starts threads.
test('fork',
  executable('test-fork', 'test_fork.c', '../motion/sofa_files.c',
    c_args: hdf5_dep.found() ? ['-DHAS_SOFA'] : [], dependencies: ir_loading_dep),
  env: fake_gpu_env + {'PINFOLD_LADSPA': ladspa_plugin.full_path()},
  depends: [fake_gpus, ladspa_plugin], suite: 'unit', timeout: 300)

test('offline', executable('test-offline', 'test_offline.c', dependencies: [pinfold_dep, test_support_dep]),
  suite: ['unit', 'threads'], timeout: 300)

test('python', files('test_package.sh'),
  env: fake_gpu_env + {'PINFOLD': pinfold_exe.full_path(), 'PYTHONPATH': python_build_path},
  depends: [fake_gpus, pinfold_exe, python_glue], suite: 'host', timeout: 300)
test('install-pip', files('test_pip.sh'), env: {'PINFOLD_SOURCE': meson.project_source_root()},
  suite: 'install', timeout: 1800)
