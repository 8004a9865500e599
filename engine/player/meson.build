# SPDX-License-Identifier: ISC
engine_sources += files(
  'audio.c', 'automation.c', 'channels.c', 'meters.c', 'player.c', 'reading.c', 'report.c',
  'requests.c', 'sounding.c', 'source.c', 'stash.c', 'step.c', 'work.c',
)
