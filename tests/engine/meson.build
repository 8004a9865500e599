# SPDX-License-Identifier: ISC
fast_complex = cc.get_supported_arguments('-fcx-limited-range')

# Point PINFOLD_GPU_MODULE at it to run any program as if there were a GPU.
fake_gpu = shared_module('fake-gpu', 'fake_gpu/lane.c', 'fake_gpu/module.c',
  name_prefix: '',
  include_directories: [engine_include, tests_include],
  c_args: fast_complex,
  link_with: [engine_base, test_support],
  dependencies: [m_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
)

cuda_witness = []
if is_variable('cuda_headers_dep')
  cupti_root = toolkit / 'extras' / 'CUPTI'
  cupti_args = ['-isystem', cupti_root / 'include']
  cupti_dep = cc.find_library('cupti', dirs: cuda_library_dirs + [cupti_root / 'lib64'],
    required: false)
  if cupti_dep.found() and cc.has_header('cupti_callbacks.h', args: cuda_args + cupti_args)
    cuda_witness = shared_module('cuda-witness', 'witness_module.c',
      name_prefix: '',
      include_directories: tests_include,
      c_args: cupti_args,
      dependencies: [cuda_headers_dep, cudart_dep, cupti_dep, dl_dep, threads_dep,
                     cc.find_library('rt', required: false)],
      link_args: ['-Wl,--exclude-libs,ALL'],
      gnu_symbol_visibility: 'hidden',
    )
  endif
endif

engine_runner = static_library('engine-runner',
  'crew.c', 'expect.c', 'fade.c', 'fake.c', 'guard.c', 'main.c', 'matrix.c', 'runner.c', 'stream.c',
  'witness.c',
  c_args: get_option('b_sanitize') == 'none' ? [] : ['-DSANITIZED'],
  include_directories: [public_include, tests_include],
)
engine_runner_dep = declare_dependency(
  include_directories: [public_include, tests_include],
  link_whole: engine_runner,
  link_with: test_support,
  dependencies: [dl_dep, m_dep, sndfile_dep, threads_dep],
)

test_engine = executable('test-engine',
  'all_cases.c', 'choice_cases.c', 'deadline_cases.c', 'exact_cases.c', 'life_cases.c',
  'long_cases.c', 'mixed_cases.c', 'process_cases.c', 'realtime_cases.c', 'rescue_cases.c',
  'stream_cases.c', 'swap_cases.c', 'thread_cases.c',
  dependencies: [engine_runner_dep, pinfold_dep],
  build_rpath: '$ORIGIN',
  export_dynamic: true,
)

# ThreadSanitizer is slow, and finds no more in large cases than in small ones.
engine_size = get_option('b_sanitize') == 'thread' ? ['--small'] : []
foreach backend : ['cpu', 'resident', 'cufft']
  fake = backend == 'cpu' ? [] : ['--fake', fake_gpu]
  test(backend == 'cpu' ? 'engine-cpu' : 'engine-fake-' + backend, test_engine,
    args: ['--quiet', engine_size, fake, backend],
    env: test_env, suite: ['unit', 'threads'], timeout: 1200)
endforeach
test('engine-gpu', test_engine, args: ['--quiet', 'resident', 'cufft'], depends: [cuda_witness, gpu_module],
  env: test_env, suite: 'gpu', is_parallel: false, timeout: 1200)

scarce_pinfold = shared_library('pinfold-scarce',
  link_whole: engine_static, dependencies: [engine_deps, test_scarcity_dep])
test('engine-exhaustion',
  executable('test-engine-exhaustion', 'exhaustion_cases.c',
    link_with: scarce_pinfold, dependencies: engine_runner_dep),
  args: ['--quiet', '--fake', fake_gpu, 'cpu', 'resident'], suite: 'unit', timeout: 600)
