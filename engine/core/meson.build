# SPDX-License-Identifier: ISC

# What the GPU module and the benchmark share with the library.
engine_base = static_library('pinfold-base',
  'error.c', 'filter.c', 'gpu_module.c', 'memory.c', 'spectra_table.c',
  include_directories: engine_include,
  gnu_symbol_visibility: 'hidden',
)

engine_sources += files(
  'choice.c', 'convolver.c', 'devices.c', 'engine.c', 'feed.c', 'handover.c', 'history.c',
  'lane_driver.c', 'mix.c', 'names.c', 'plan.c', 'prime.c', 'render.c', 'rescue.c', 'shape.c',
  'status.c', 'steward.c', 'stream.c', 'swap.c', 'upkeep.c',
)
