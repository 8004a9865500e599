# SPDX-License-Identifier: ISC
engine_sources += files(
  'arena.c', 'audio.c', 'meters.c', 'player.c', 'report.c', 'requests.c', 'source.c', 'step.c',
  'work.c',
)
