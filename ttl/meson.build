# SPDX-License-Identifier: ISC
lv2_install_dir = get_option('libdir') / 'lv2' / 'pinfold.lv2'
lv2_install_rpath = '$ORIGIN/../..'

editor_enabled = (dependency('cairo-ft', required: get_option('editor')).found()
  and dependency('fontconfig', required: get_option('editor')).found()
  and dependency('xkbcommon', required: get_option('editor')).found()
  and dependency('x11', required: get_option('editor')).found())

turtle = custom_target('turtle',
  output: ['manifest.ttl', 'pinfold.ttl', 'presets.ttl'],
  command: [
    executable('make-turtle', 'make_turtle.c', 'presets.c', dependencies: common_dep),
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
