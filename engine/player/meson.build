# SPDX-License-Identifier: ISC
engine_sources += files(
  'audio.c', 'meters.c', 'player.c', 'reading.c', 'report.c', 'requests.c', 'source.c', 'stash.c',
  'step.c', 'work.c',
)
