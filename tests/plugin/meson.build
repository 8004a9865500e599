# SPDX-License-Identifier: ISC
lilv_dep = dependency('lilv-0', required: get_option('tests'))
if not lilv_dep.found()
  subdir_done()
endif

plugin_env = test_env + {
  'PINFOLD_BUNDLE': lv2_build_path / 'pinfold.lv2',
  'PINFOLD_LADSPA': ladspa_plugin.full_path(),
  'PINFOLD_CLAP': clap_enabled ? clap_plugin.full_path() : '',
  'PINFOLD_STATE_1': meson.current_source_dir() / 'state-1',
}
plugin_test = {'depends': [lv2_bundle, ladspa_plugin, test_audio] + (clap_enabled ? [clap_plugin] : []),
               'timeout': 600}

plugin_hosts_dep = declare_dependency(
  link_with: static_library('test-plugin-hosts', 'host.c', 'ladspa_host.c', 'rig.c', 'sounds.c',
    dependencies: [test_support_dep, lilv_dep]),
  dependencies: [test_support_dep, lilv_dep, dl_dep],
)
slots_dep = declare_dependency(
  sources: slot_sources, include_directories: '../../plugin/ladspa', dependencies: slot_deps)

foreach name, about : {
  'head': {'needs': [common_dep, guard_dep], 'threads': true},
  'lv2_audio': {},
  'lv2_live': {'needs': common_dep},
  'lv2_messages': {},
  'lv2_names': {},
  'lv2_presets': {},
  'lv2_restore': {},
  'lv2_state': {},
  'lv2_threads': {'threads': true},
  'ladspa': {'needs': slots_dep},
  'ladspa_swaps': {'threads': true, 'gpu': true},
  'life_cycle': {'threads': true, 'gpu': true},
  'realtime': {'needs': guard_dep},
}
  title = 'plugin-' + name.replace('_', '-')
  program = executable('test-' + title, 'test_@0@.c'.format(name),
    dependencies: [plugin_hosts_dep, about.get('needs', [])])
  test(title, program, env: plugin_env, kwargs: plugin_test,
    suite: about.has_key('threads') ? ['unit', 'threads'] : ['unit'])
  foreach backend : about.has_key('gpu') ? ['resident', 'cufft'] : []
    test(title + '-' + backend, program, env: plugin_env + {'PINFOLD_BACKEND': backend},
      suite: 'gpu', is_parallel: false, kwargs: plugin_test)
  endforeach
endforeach

# Without the locale's sources, that case is skipped.
plugin_locales = []
if localedef.found() and import('fs').exists('/usr/share/i18n/locales/tr_TR')
  plugin_locales = custom_target('tr_TR', output: 'tr_TR',
    command: [localedef, '-i', 'tr_TR', '-f', 'ISO-8859-9', '@OUTPUT@'])
endif
test('plugin-flags',
  executable('test-plugin-flags', 'test_flags.c', dependencies: [test_support_dep, slots_dep]),
  env: test_env + {'LOCPATH': meson.current_build_dir()}, depends: plugin_locales, suite: 'unit')

test('player', executable('test-player', 'test_player.c',
    dependencies: [plugin_hosts_dep, engine_internal_dep, test_scarcity_dep]),
  suite: 'unit', timeout: 600)

foreach name : ['bundle', 'ardour']
  test('plugin-' + name, files('test_@0@.sh'.format(name)), env: plugin_env, suite: 'host',
    kwargs: plugin_test)
endforeach
foreach tool : ['lv2apply', 'ffmpeg', 'sox', 'applyplugin']
  test('plugin-' + tool, files('test_file_tools.sh'), args: tool, env: plugin_env, suite: 'host',
    kwargs: plugin_test)
endforeach
foreach name : jack_dep.found() ? ['jalv', 'pipewire'] : []
  test('plugin-' + name, files('test_@0@.sh'.format(name)), suite: 'host', timeout: 600,
    env: plugin_env + {
      'PINFOLD': pinfold_exe.full_path(),
      'PINFOLD_JACK_PROBE': jack_probe.full_path(),
      'PINFOLD_TRACKED_CONF': meson.project_build_root() / 'cli' / 'data' / 'pinfold-tracked.conf',
    },
    depends: plugin_test['depends'] + [jack_probe, pinfold_exe])
endforeach

foreach name, target : {
  'slots': {'sources': [], 'needs': [test_support_dep, slots_dep]},
  'state': {'sources': lv2_sources, 'needs': [plugin_hosts_dep, common_dep]},
}
  sources = ['fuzz_@0@.c'.format(name), target['sources']]
  test('plugin-seeds-' + name,
    executable('replay-' + name, sources, test_replay, dependencies: target['needs']),
    args: meson.current_source_dir() / 'seeds' / name, suite: 'unit', timeout: 120)
  if get_option('fuzzers')
    executable('fuzz-' + name, sources, dependencies: target['needs'],
      c_args: '-fsanitize=fuzzer', link_args: '-fsanitize=fuzzer')
  endif
endforeach
