# SPDX-License-Identifier: ISC
subdir('fake_gpu')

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

sanitized_args = get_option('b_sanitize') == 'none' ? [] : ['-DSANITIZED']
guard_dep = declare_dependency(sources: files('guard.c'), compile_args: sanitized_args,
  link_args: '-Wl,--export-dynamic')

engine_runner = static_library('engine-runner',
  'crew.c', 'expect.c', 'fade.c', 'fake.c', 'guard.c', 'main.c', 'matrix.c', 'runner.c', 'stream.c',
  'witness.c',
  c_args: sanitized_args,
  include_directories: [public_include, tests_include],
)
engine_runner_dep = declare_dependency(
  include_directories: [public_include, tests_include],
  link_whole: engine_runner,
  link_with: test_support,
  dependencies: [dl_dep, m_dep, sndfile_dep, threads_dep],
)

test_engine = executable('test-engine',
  'all_cases.c', 'bank_cases.c', 'choice_cases.c', 'deadline_cases.c', 'driver_cases.c', 'exact_cases.c',
  'auto_cases.c', 'compact_cases.c', 'memory_cases.c', 'sharing_cases.c', 'stall_cases.c', 'life_cases.c',
  'long_cases.c', 'mixed_cases.c', 'process_cases.c', 'realtime_cases.c', 'rescue_cases.c',
  'stream_cases.c', 'swap_cases.c', 'thread_cases.c',
  dependencies: [engine_runner_dep, pinfold_dep],
  build_rpath: '$ORIGIN',
  export_dynamic: true,
)

# ThreadSanitizer is slow, and finds no more in large cases than in small ones.
sanitizer = get_option('b_sanitize')
engine_size = sanitizer == 'thread' ? ['--small'] : []
test('engine-cpu', test_engine, args: ['--quiet', engine_size, 'cpu'],
  env: test_env, suite: ['unit', 'threads'], timeout: 1200)
# With its seed, each build gives the cases other back ends and timings.
test('engine-fake', test_engine,
  args: ['--quiet', '--brief', '--seed', {'none': '1', 'thread': '2'}.get(sanitizer, '3'), engine_size,
         '--fake', fake_gpu, 'resident', 'cufft'],
  env: test_env, suite: ['unit', 'threads'], priority: 1, timeout: 1200)
if sanitizer == 'none'
  foreach backend : ['resident', 'cufft']
    test('engine-fake-' + backend, test_engine, args: ['--quiet', '--small', '--fake', fake_gpu, backend],
      env: test_env, suite: 'unit', priority: 1, timeout: 1200)
  endforeach
endif
test('engine-gpu', test_engine, args: ['--quiet', 'resident', 'cufft'], depends: [cuda_witness, gpu_module],
  env: test_env, suite: 'gpu', is_parallel: false, timeout: 1200)

scarce_pinfold = shared_library('pinfold-scarce',
  link_whole: engine_static, dependencies: [engine_deps, test_scarcity_dep])
test_exhaustion = executable('test-engine-exhaustion', 'exhaustion_cases.c',
  link_with: scarce_pinfold, dependencies: engine_runner_dep)
test('engine-exhaustion', test_exhaustion, args: ['--quiet', 'cpu'], suite: 'unit', timeout: 600)
test('engine-exhaustion-fake', test_exhaustion, args: ['--quiet', '--fake', fake_gpu, 'resident'],
  suite: 'unit', timeout: 600)

test_control = executable('test-control', 'test_control.c',
  dependencies: [engine_internal_dep, test_support_dep])
test('engine-control-fake', test_control, env: {'PINFOLD_GPU_MODULE': fake_gpu.full_path()},
  depends: fake_gpu, suite: ['unit', 'threads'])
if is_variable('nvcc_compiler')
  test('engine-control-gpu', test_control, env: {'PINFOLD_GPU_MODULE': gpu_module.full_path()},
    depends: gpu_module, suite: 'gpu', is_parallel: false)
endif
