# SPDX-License-Identifier: ISC
engine_sources += files(
  'convolver.c', 'engine.c', 'feed.c', 'handover.c', 'lane_driver.c', 'mix.c', 'prime.c',
  'render.c', 'rescue.c', 'steward.c', 'stream.c', 'swap.c', 'upkeep.c',
)
