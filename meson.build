# SPDX-License-Identifier: ISC
project('pinfold', 'c',
  version: '0.1.0',
  license: 'ISC',
  meson_version: '>=0.61.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE', '-DPINFOLD_VERSION="@0@"'.format(meson.project_version()),
  # No call may go through the dynamic linker on the audio thread, or take a detour within a library.
  '-fno-plt', '-fno-semantic-interposition',
  '-Wconversion', '-Wshadow', '-Wmissing-prototypes', '-Wvla',
  language: 'c',
)
add_project_arguments('-Wconversion', '-Wshadow', language: 'cpp')

m_dep = cc.find_library('m')
dl_dep = cc.find_library('dl', required: false)
threads_dep = dependency('threads')
sndfile_dep = dependency('sndfile')

subdir('kernels')
subdir('engine')
subdir('plugin/common')
subdir('plugin/jack')
subdir('bench')
subdir('cli')
subdir('ttl')
subdir('plugin/lv2')
subdir('plugin/ladspa')
subdir('plugin/ui')
subdir('plugin/clap')
subdir('python')

cmocka_dep = dependency('cmocka', required: get_option('tests'))
if cmocka_dep.found()
  subdir('tests')
endif
