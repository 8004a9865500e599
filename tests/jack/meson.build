# SPDX-License-Identifier: ISC
if not jack_dep.found()
  subdir_done()
endif

jack_probe = executable('jack-probe', 'probe.c', dependencies: [jack_dep, sndfile_dep])
