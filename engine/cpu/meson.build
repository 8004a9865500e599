# SPDX-License-Identifier: ISC
engine_sources += files(
  'costs.c', 'delay_line.c', 'executor.c', 'fft.c', 'filter_spectra.c', 'head.c',
  'kernels.c', 'lane.c', 'priority.c', 'products.c', 'scheduler.c', 'selected_terms.c', 'spectra_store.c', 'workers.c',
)

instruction_sets = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {'avx2': ['-mavx2', '-mfma'], 'avx512': ['-mavx512f']}
elif host_machine.cpu_family() == 'aarch64'
  instruction_sets += {'neon': []}
endif

foreach name, flags : instruction_sets
  engine_libraries += static_library('pinfold-' + name, 'simd' / name + '.c',
    c_args: flags,
    include_directories: engine_include,
    gnu_symbol_visibility: 'hidden',
  )
endforeach
