# SPDX-License-Identifier: ISC
if is_variable('clap_host_dep')
  clap_probe = executable('clap-probe', 'clap_probe.c', dependencies: clap_host_dep)
  list_lv2 = executable('list-lv2', 'list_lv2.c', dependencies: plugin_hosts_dep)
  test('record', files('test_record.sh'),
    env: plugin_env + {
      'PINFOLD': pinfold_exe.full_path(),
      'PINFOLD_LIBRARY': libpinfold.full_path(),
      'PYTHONPATH': python_build_path,
      'PINFOLD_LIST_LV2': list_lv2.full_path(),
      'PINFOLD_CLAP_PROBE': clap_probe.full_path(),
    },
    depends: [python_glue, list_lv2, clap_probe, pinfold_exe, lv2_bundle, ladspa_plugin, clap_plugin],
    suite: 'host', timeout: 120)
endif

# Also built here, so that they meet the project's warnings and lint.
foreach name : ['describe', 'echo', 'stream']
  executable('example-' + name, '../../docs/examples/@0@.c'.format(name), dependencies: pinfold_dep)
endforeach

source_env = test_env + {
  'PINFOLD_SOURCE': meson.project_source_root(),
  'PINFOLD_BUILD': meson.project_build_root(),
  'PINFOLD_NVCC': is_variable('nvcc_compiler') ? nvcc.full_path() : '',
  'PINFOLD_NVCC_HOST': get_option('nvcc_host'),
}
test('install-toolkit', files('test_toolkit.sh'), env: source_env, suite: 'install', timeout: 600)

# Each of these builds what is committed, once.
foreach name : jack_dep.found() and is_variable('clap_host_dep') ? ['clone', 'packages'] : []
  test('install-' + name, files('test_@0@.sh'.format(name)),
    env: source_env + {
      'PINFOLD_JACK_PROBE': jack_probe.full_path(),
      'PINFOLD_CLAP_PROBE': clap_probe.full_path(),
    },
    depends: [jack_probe, clap_probe, test_audio],
    suite: 'install', timeout: 1800, priority: 1)
endforeach
