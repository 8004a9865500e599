# SPDX-License-Identifier: ISC
# Finds the CUDA toolkit. `nvcc_compiler` and `cuda_headers_dep` exist only where it can be used.
# nvcc is run by hand, as meson's own CUDA support tracks no headers and links C++.
nvcc_names = get_option('nvcc') == '' ? ['nvcc', '/usr/local/cuda/bin/nvcc'] : [get_option('nvcc')]
nvcc = find_program(nvcc_names, required: get_option('cuda'))
gpu_module = []
if not nvcc.found()
  summary('CUDA module', get_option('cuda').disabled() ? 'left out' : 'left out, as there is no nvcc')
  subdir_done()
endif

nvcc_host = get_option('nvcc_host') == '' ? [] : ['-ccbin', get_option('nvcc_host')]

# The nvcc that was found may be a script or a compiler cache, so the real one is asked where it is.
fs = import('fs')
nvcc_folder = fs.parent(nvcc.full_path())
foreach line : run_command(nvcc, nvcc_host, '--dryrun', '-E', '-x', 'cu', '/dev/null', check: false).stderr().split('\n')
  if line.startswith('#$ _HERE_=')
    nvcc_folder = line.substring(10)
  endif
endforeach
toolkit = fs.parent(fs.parent(run_command('realpath', nvcc_folder / 'nvcc', check: true).stdout().strip()))

# Toolkits from NVIDIA, conda-forge and Debian each keep their files elsewhere.
target = host_machine.cpu_family() == 'aarch64' ? 'sbsa-linux' : host_machine.cpu_family() + '-linux'
cuda_args = []
cuda_library_dirs = []
foreach root : [toolkit / 'targets' / target, toolkit]
  if cuda_args == [] and root != '/usr' and fs.exists(root / 'include/cuda_runtime_api.h')
    cuda_args = ['-isystem', root / 'include']
    cuda_library_dirs = [root / (fs.exists(root / 'lib/libcudart_static.a') ? 'lib' : 'lib64')]
  endif
endforeach
cudart_dep = cc.find_library('cudart_static', dirs: cuda_library_dirs, required: get_option('cuda'))
if not cudart_dep.found() or not cc.has_header('cufft.h', args: cuda_args, required: get_option('cuda'))
  summary('CUDA module', 'left out, as @0@ lacks libcudart_static.a or cufft.h'.format(toolkit))
  subdir_done()
endif

nvcc_args = [
  '-std=c++17', '-O3', '-lineinfo', '-I' + meson.project_source_root(),
  '-I' + meson.project_source_root() / 'engine', '-Xfatbin=-compress-all',
  '-Xcompiler=-fPIC,-fvisibility=hidden,-fno-exceptions,-fno-threadsafe-statics,-Wall,-Wextra,-Wconversion',
  # g++ asks glibc for everything. From 2.41 that has sinpi and cospi, and from 2.42 rsqrt, which
  # CUDA declares in another way.
  '-U_GNU_SOURCE', '-D_DEFAULT_SOURCE',
  # PTX, for the driver to compile for a card that gpu_archs does not cover.
  '-gencode=arch=compute_75,code=compute_75',
  nvcc_host,
]

# nvcc includes its headers and libc's in every file, so an empty one shows whether they agree.
trial = run_command(nvcc, nvcc_args, '-c', '-x', 'cu', '/dev/null',
  '-o', meson.current_build_dir() / 'trial.o', check: false)
if trial.returncode() != 0
  cause = nvcc.full_path() + ' cannot compile here (see docs/install.md)'
  complaint = '@0@:\n@1@@2@'.format(cause, trial.stdout(), trial.stderr())
  if get_option('cuda').enabled()
    error(complaint)
  endif
  message(complaint)
  summary('CUDA module', 'left out, as ' + cause)
  subdir_done()
endif
summary('CUDA module', 'built with ' + nvcc.full_path())
cuda_headers_dep = declare_dependency(compile_args: cuda_args)

if get_option('werror')
  nvcc_args += ['-Werror=all-warnings']
endif
known_archs = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
foreach arch : get_option('gpu_archs')
  if known_archs.contains('sm_' + arch)
    nvcc_args += ['-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)]
  endif
endforeach

nvcc_compiler = generator(nvcc, output: '@BASENAME@.o', depfile: '@BASENAME@.d',
  arguments: nvcc_args + ['@EXTRA_ARGS@', '-c', '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'])
cuda_runtime_deps = [cuda_headers_dep, cudart_dep, dl_dep, threads_dep, m_dep, cc.find_library('rt', required: false)]
