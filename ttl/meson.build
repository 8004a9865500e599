# SPDX-License-Identifier: ISC
lv2_dep = dependency('lv2', version: '>=1.18.0')

# The table of ports and the protocol, for the plugins, the editor and their tests.
port_table = static_library('pinfold-ports', 'ports.c', 'protocol.c',
  include_directories: public_include,
  dependencies: lv2_dep,
  gnu_symbol_visibility: 'hidden',
)
ports_dep = declare_dependency(
  include_directories: include_directories('.'),
  link_with: port_table,
  dependencies: [pinfold_dep, lv2_dep, m_dep],
)

lv2_install_dir = get_option('libdir') / 'lv2' / 'pinfold.lv2'
lv2_install_rpath = '$ORIGIN/../..'

# A plugin exports its entry point alone, whatever static libraries it takes in.
plugin_link_args = ['-Wl,--exclude-libs,ALL']

editor_enabled = (dependency('cairo-ft', required: get_option('editor')).found()
  and dependency('fontconfig', required: get_option('editor')).found()
  and dependency('xkbcommon', required: get_option('editor')).found()
  and dependency('x11', required: get_option('editor')).found())

turtle = custom_target('turtle',
  output: ['manifest.ttl', 'pinfold.ttl', 'presets.ttl'],
  command: [
    executable('make-turtle', 'make_turtle.c', 'presets.c', dependencies: ports_dep),
    '@OUTPUT@',
    editor_enabled ? ['--editor'] : [],
  ],
  install: true,
  install_dir: lv2_install_dir,
)

make_room = executable('make-room', 'make_room.c', dependencies: [m_dep, sndfile_dep])
rooms = []
foreach room : ['room', 'plate', 'hall', 'cathedral']
  foreach suffix, flags : {'': [], '-one-input': ['--one-input']}
    rooms += custom_target(room + suffix,
      output: room + suffix + '.flac',
      command: [make_room, room, '@OUTPUT@', flags],
      install: true,
      install_dir: lv2_install_dir,
    )
  endforeach
endforeach
