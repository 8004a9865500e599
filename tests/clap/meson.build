# SPDX-License-Identifier: ISC
if not clap_enabled or not lilv_dep.found()
  subdir_done()
endif

clap_host_deps = [clap_dep, common_dep, plugin_hosts_dep]
clap_host_dep = declare_dependency(
  link_with: static_library('test-clap-host', 'host.c', dependencies: clap_host_deps),
  dependencies: clap_host_deps,
)

test('clap', executable('test-clap', 'test_clap.c', dependencies: [clap_host_dep, guard_dep]),
  env: plugin_env, depends: [clap_plugin, lv2_bundle], suite: ['unit', 'threads'], timeout: 300)

clap_sandboxes = executable('test-clap-sandboxes', 'test_sandboxes.c', dependencies: clap_host_dep)
foreach backend : ['resident', 'cufft']
  test('clap-sandboxes-' + backend, clap_sandboxes, env: plugin_env + {'PINFOLD_BACKEND': backend},
    depends: [clap_plugin, gpu_module], suite: 'gpu', is_parallel: false, timeout: 120)
endforeach

if is_variable('ui_where')
  test('clap-editor', files('test_editor.sh'),
    args: [
      executable('test-clap-editor', 'test_editor.c', dependencies: [clap_host_dep, dependency('x11')]),
      ui_where,
    ],
    env: ui_env + plugin_env, depends: [clap_plugin, test_audio], suite: 'host', timeout: 300)
endif
