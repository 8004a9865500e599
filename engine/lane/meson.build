# SPDX-License-Identifier: ISC

# What the GPU module and the benchmark share with the library.
engine_base = static_library('pinfold-base', base_sources,
  'filter.c', 'gpu_module.c', 'spectra_table.c',
  include_directories: engine_include,
  dependencies: dependency('libxxhash').partial_dependency(compile_args: true),
  gnu_symbol_visibility: 'hidden',
)
engine_sources += files('bank.c', 'bank_of_sets.c', 'history.c')
