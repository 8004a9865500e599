# SPDX-License-Identifier: ISC
public_include = include_directories('include')
engine_include = include_directories('.', 'include')

# Each folder adds its part of the library to these.
engine_sources = []
engine_libraries = []
engine_deps = [m_dep, dl_dep, threads_dep]

subdir('base')
subdir('lane')
subdir('cpu')
subdir('plan')
subdir('stream')
subdir('sound')
subdir('ir')
subdir('ir/blend')
subdir('player')

# The library with its internals reachable, for unit tests.
engine_static = static_library('pinfold-internal', engine_sources,
  include_directories: engine_include,
  dependencies: engine_deps,
  link_whole: [engine_base] + engine_libraries,
  gnu_symbol_visibility: 'hidden',
)
engine_internal_dep = declare_dependency(
  include_directories: engine_include, link_with: engine_static, dependencies: engine_deps)

# nodelete: hosts unload plugins, while the CUDA driver's threads live on.
libpinfold = shared_library('pinfold',
  link_whole: engine_static,
  dependencies: engine_deps,
  link_args: ['-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions'],
  version: meson.project_version(),
  soversion: 0,
  install: true,
)
pinfold_dep = declare_dependency(include_directories: public_include, link_with: libpinfold)

install_subdir('include/pinfold', install_dir: get_option('includedir'))
# The dynamic linker does not search a private prefix.
run_path = get_option('prefix') in ['/usr', '/usr/local'] ? [] : ['-Wl,-rpath,${libdir}']
import('pkgconfig').generate(name: 'pinfold', description: 'Low-latency audio convolution',
  libraries: ['-L${libdir}', '-lpinfold'] + run_path)

subdir('cuda')
