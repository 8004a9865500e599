# SPDX-License-Identifier: ISC
if not jack_dep.found()
  subdir_done()
endif

jack_probe = executable('jack-probe', 'probe.c', dependencies: [jack_dep, sndfile_dep])
jack_terminal = executable('jack-terminal', 'terminal.c',
  dependencies: cc.find_library('util', required: false))
jack_test = {
  'env': test_env + {
    'PINFOLD': pinfold_exe.full_path(),
    'PINFOLD_JACK_PROBE': jack_probe.full_path(),
    'PINFOLD_JACK_TERMINAL': jack_terminal.full_path(),
    'PINFOLD_BUILD': meson.project_build_root(),
  },
  'depends': [pinfold_exe, jack_probe, jack_terminal, test_audio, lv2_bundle, ladspa_plugin],
  'timeout': 300,
}

names = ['stream', 'conf', 'reload', 'terminal', 'pipewire_configs', 'pw_replug', 'pw_sink',
         'unit']
if liblo_dep.found()
  names += ['osc', 'controls', 'motion']
endif
foreach name : names
  test('jack-' + name.replace('_', '-'), files('test_@0@.sh'.format(name)), suite: 'host',
    kwargs: jack_test)
endforeach

test('jack-pw-jack', files('test_pw_jack.sh'), args: liblo_dep.found() ? ['osc'] : [],
  suite: 'host', kwargs: jack_test)
test('jack-live-cpu', files('test_live.sh'), args: 'cpu', suite: 'host', kwargs: jack_test)
foreach backend : ['resident', 'cufft']
  test('jack-live-' + backend, files('test_live.sh'), args: backend, suite: 'gpu',
    is_parallel: false, kwargs: jack_test)
  if liblo_dep.found()
    test('jack-bank-' + backend, files('test_gpu_bank.sh'), args: backend, suite: 'gpu',
      is_parallel: false, kwargs: jack_test)
    test('jack-bank-fake-' + backend, files('test_gpu_bank.sh'), args: backend, suite: 'host',
      kwargs: jack_test + {'env': jack_test['env'] + fake_gpu_env, 'depends': jack_test['depends'] + fake_gpus})
  endif
endforeach
