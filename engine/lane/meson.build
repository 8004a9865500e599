# SPDX-License-Identifier: ISC

xxhash_dep = dependency('libxxhash')
# On x86, xxHash takes wide vectors only through this header, and is then twice as fast.
has_wide_hash = cc.has_function('XXH3_128bits_withSeed_dispatch', dependencies: xxhash_dep)

# What the GPU module and the benchmark share with the library.
engine_base = static_library('pinfold-base', base_sources,
  'filter.c', 'gpu_module.c', 'spectra_table.c',
  include_directories: engine_include,
  c_args: has_wide_hash ? ['-include', 'xxh_x86dispatch.h'] : [],
  dependencies: xxhash_dep,
  gnu_symbol_visibility: 'hidden',
)
engine_sources += files('bank.c', 'bank_of_sets.c', 'history.c')
