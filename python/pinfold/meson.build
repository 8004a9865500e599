# SPDX-License-Identifier: ISC
# The build tree has a whole package too, for the tests and the wheel.
foreach name : ['__init__.py', '_arrays.py', '_convolve.py', '_engine.py', '_filter.py', '_keywords.py',
                '_library.py', '_trajectory.py', 'py.typed']
  configure_file(input: name, output: name, copy: true, install_dir: python_dir / 'pinfold')
endforeach

python_glue = shared_module('glue', glue_sources,
  dependencies: common_dep,
  gnu_symbol_visibility: 'hidden',
  link_args: plugin_link_args,
  build_rpath: '$ORIGIN', # Where a wheel has the library.
  install: true,
  install_dir: python_dir / 'pinfold',
  install_rpath: '$ORIGIN' / way_to_library,
)
