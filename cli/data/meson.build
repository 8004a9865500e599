# SPDX-License-Identifier: ISC
manual = custom_target('manual', input: 'pinfold.1.in', output: 'pinfold.1',
  command: executable('make-manual', 'make_manual.c', dependencies: common_dep),
  feed: true, capture: true, install: true, install_dir: get_option('mandir') / 'man1')
install_data('pinfold.bash', rename: 'pinfold',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions')

installed_paths = {
  'pinfold': get_option('prefix') / get_option('bindir') / 'pinfold',
  'ladspa': get_option('prefix') / get_option('libdir') / 'ladspa' / 'pinfold.so',
}

foreach use : ['room-correction', 'headphones', 'tracked']
  configure_file(input: 'pinfold-@0@.conf.in'.format(use), output: '@BASENAME@',
    configuration: installed_paths, install_dir: get_option('datadir') / 'pinfold' / 'pipewire')
endforeach
install_data('pinfold-no-upmix.conf', 'pinfold-speakers.conf',
  install_dir: get_option('datadir') / 'pinfold' / 'pipewire')

if jack_dep.found()
  # Under ~/.local, systemd looks only in share.
  units = get_option('prefix').startswith('/usr') ? 'lib' : get_option('datadir')
  configure_file(input: 'pinfold@.service.in', output: 'pinfold@.service',
    configuration: installed_paths, install_dir: units / 'systemd' / 'user')
endif
