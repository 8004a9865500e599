# SPDX-License-Identifier: ISC
lv2_dep = dependency('lv2', version: '>=1.18.0')

# What the command, the plugins, the editor and the benchmark share. Each links only what it calls.
common_include = [include_directories('..'), engine_include]
common_deps = [dependency('libutf8proc'), lv2_dep, m_dep, pinfold_dep, threads_dep]
common_dep = declare_dependency(
  include_directories: common_include,
  link_with: static_library('pinfold-common', base_text_sources,
    'console.c', 'copies.c', 'flags.c', 'levels.c', 'protocol.c', 'saved.c',
    'plugins.c', 'port_settings.c', 'ports.c',
    'blend.c', 'export.c', 'shared_flags.c', 'test_sound.c', 'utf8.c', 'wave_header.c',
    'head.c', 'osc_packet.c', 'tracker.c', 'tracker_thread.c', 'udp.c',
    'listener.c', 'processor.c',
    include_directories: common_include,
    dependencies: common_deps,
    gnu_symbol_visibility: 'hidden'),
  dependencies: common_deps,
)

# What only a program may do: exit, print results, catch signals.
program_deps = [common_dep, dependency('jansson')]
program_dep = declare_dependency(
  link_with: static_library('pinfold-program', 'command_line.c', 'json.c', 'markup.c', 'svg.c', 'target.c',
    dependencies: program_deps),
  dependencies: program_deps,
)

# A plugin exports its entry point alone, whatever static libraries it takes in.
plugin_link_args = ['-Wl,--exclude-libs,ALL']
