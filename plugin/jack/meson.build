# SPDX-License-Identifier: ISC
jack_dep = dependency('jack', required: get_option('jack'))
liblo_dep = dependency('liblo', required: get_option('osc'))

if jack_dep.found()
  live_sources = files('events.c', 'listener.c', 'live.c', 'ports.c', 'session.c', 'stream.c',
    'terminal.c', 'watch.c',
    liblo_dep.found() ? ['osc.c', 'osc_call.c', 'osc_methods.c', 'osc_motion.c'] : 'without_osc.c')
  live_deps = [jack_dep, liblo_dep, common_dep]
else
  live_sources = files('without_jack.c')
  live_deps = [common_dep]
endif

live_dep = declare_dependency(
  link_with: static_library('pinfold-jack', live_sources, dependencies: live_deps),
  dependencies: live_deps,
)

summary({'JACK client': jack_dep.found(), 'OSC': jack_dep.found() and liblo_dep.found()},
  bool_yn: true)
