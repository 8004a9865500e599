# Point PINFOLD_GPU_MODULE at it to run any program as if there were a GPU.
fake_gpu = disabler()
# For tests that also run without it.
fake_gpus = []
fake_gpu_env = {}
if not is_variable('module_sources')
  subdir_done()
endif

fake_includes = [engine_include, tests_include, include_directories('../../..')]
fake_arithmetic = static_library('fake-arithmetic', 'arithmetic.c',
  include_directories: fake_includes,
  c_args: cc.get_supported_arguments('-fcx-limited-range', '-fno-sanitize=all'),
  override_options: ['optimization=3'],
)
fake_gpu = shared_module('fake-gpu', module_sources,
  'blocks.c', 'calls.c', 'cufft.c', 'cufft_kernels.c', 'devices.c', 'job.c', 'memory.c',
  'resident_kernel.c', 'setup_kernels.c', 'streams.c',
  name_prefix: '',
  include_directories: fake_includes,
  implicit_include_directories: false,
  c_args: '-DCUDA_LIBRARY_DIR=""',
  link_with: [engine_base, fake_arithmetic, test_support],
  link_args: ['-Wl,-z,nodelete', '-Wl,--wrap=dlopen,--wrap=dlsym,--wrap=dlclose'],
  dependencies: [cuda_headers_dep, m_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
)
fake_gpus = [fake_gpu]
fake_gpu_env = {'PINFOLD_GPU_MODULE': fake_gpu.full_path()}
