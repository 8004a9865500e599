# SPDX-License-Identifier: ISC
fake_gpus = is_disabler(fake_gpu) ? [] : [fake_gpu]
fork_env = {'PINFOLD_LADSPA': ladspa_plugin.full_path()}
foreach module : fake_gpus
  fork_env += {'PINFOLD_GPU_MODULE': module.full_path()}
endforeach
# Not in the suite `threads`: ThreadSanitizer ends a child that starts threads.
test('fork',
  executable('test-fork', 'test_fork.c', '../motion/sofa_files.c',
    c_args: hdf5_dep.found() ? ['-DHAS_SOFA'] : [], dependencies: ir_loading_dep),
  env: fork_env, depends: [fake_gpus, ladspa_plugin], suite: 'unit', timeout: 300)

test('offline', executable('test-offline', 'test_offline.c', dependencies: [pinfold_dep, test_support_dep]),
  suite: ['unit', 'threads'], timeout: 300)
