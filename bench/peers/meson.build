# SPDX-License-Identifier: ISC
# These libraries are GPL, so the program is never installed.
peers_exe = disabler()
fftw_dep = dependency('fftw3f', required: false)
if fftw_dep.found() and add_languages('cpp', native: false, required: false)
  zita_dep = meson.get_compiler('cpp').find_library('zita-convolver',
    has_headers: 'zita-convolver.h', required: false)
  if zita_dep.found()
    peers_exe = executable('pinfold-peers', 'fft.c', 'main.c', 'subject_zita.c', 'zita.cc',
      dependencies: [bench_rows_dep, engine_internal_dep, fftw_dep, zita_dep])
  endif
endif
