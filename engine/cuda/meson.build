# SPDX-License-Identifier: ISC
# The GPU module. kernels/meson.build finds the toolkit.
if not is_variable('cuda_headers_dep')
  subdir_done()
endif

module_sources = files(
  'baseline.c', 'batch_graphs.c', 'batcher.c', 'claim.c', 'context.c', 'cufft_head.c', 'cufft_library.c',
  'cufft_plans.c', 'cufft_service.c', 'cufft_stage.c', 'device_list.c', 'driver.c', 'gpu.c',
  'graphs.c', 'graph_queue.c', 'memory.c', 'module.c', 'pinned.c', 'placement.c',
  'resident_service.c', 'resident_stage.c', 'spectra.c', 'stage.c', 'upload.c', 'wait_streams.c',
)
if not is_variable('nvcc_compiler')
  subdir_done()
endif

kernel_sources = files(
  '../../kernels/cufft_batch.cu', '../../kernels/cufft_head.cu', '../../kernels/resident.cu',
  '../../kernels/setup.cu',
)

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
