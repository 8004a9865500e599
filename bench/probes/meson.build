# SPDX-License-Identifier: ISC
probes_module = []
if not is_variable('nvcc_compiler')
  subdir_done()
endif

probes_module = shared_module('pinfold-probes', 'echo.c', 'relay.c', 'link.c', 'module.c',
  nvcc_compiler.process('kernels.cu', extra_args: '-I' + meson.project_source_root() / 'bench'),
  name_prefix: '',
  include_directories: [engine_include, include_directories('..')],
  dependencies: cuda_runtime_deps,
  link_with: engine_base,
  link_args: ['-Wl,--exclude-libs,ALL'],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'pinfold',
)
