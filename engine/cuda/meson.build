# SPDX-License-Identifier: ISC
# The GPU module. kernels/meson.build finds the toolkit.
if not is_variable('nvcc_compiler')
  subdir_done()
endif

module_sources = files(
  'cufft_plans.c', 'cufft_service.c', 'cufft_stage.c', 'device_list.c', 'express.c', 'gpu.c', 'graphs.c',
  'level.c', 'module.c', 'pools.c', 'resident_service.c', 'resident_stage.c', 'stage.c', 'upload.c',
)
kernel_sources = files('../../kernels/chores.cu', '../../kernels/graph_nodes.cu', '../../kernels/resident.cu')

gpu_module = shared_module('pinfold-cuda', module_sources, nvcc_compiler.process(kernel_sources),
  name_prefix: '',
  c_args: ['-DCUDA_LIBRARY_DIR="@0@"'.format(cuda_library_dirs.get(0, '/usr/local/cuda/lib64'))],
  include_directories: [engine_include, include_directories('../..')],
  dependencies: cuda_runtime_deps,
  link_with: engine_base,
  link_args: ['-Wl,-z,nodelete', '-Wl,--exclude-libs,ALL'],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'pinfold',
)
