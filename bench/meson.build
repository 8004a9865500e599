# SPDX-License-Identifier: ISC
subdir('text')

bench_library = static_library('pinfold-bench', 'main.c', dependencies: pinfold_dep)
bench_dep = declare_dependency(
  include_directories: '.', link_with: bench_library, dependencies: pinfold_dep)
