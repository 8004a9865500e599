# SPDX-License-Identifier: ISC
ir_sources += files(
  'bank.c', 'chooser.c', 'fields.c', 'grid.c', 'mix.c', 'mover.c', 'uses.c', 'pattern.c', 'ring.c', 'span.c', 'still.c',
  'tree.c',
)

hdf5_dep = dependency('hdf5', version: '>=1.10.7', method: 'pkg-config', required: false)
if not hdf5_dep.found()
  ir_sources += files('sofa_absent.c')
  subdir_done()
endif

# HDF5 is not linked but loaded when needed, by the name that goes with these headers.
hdf5_soname = run_command('soname', 'hdf5', meson.get_compiler('c').cmd_array(), check: true)
engine_deps += declare_dependency(
  dependencies: hdf5_dep.partial_dependency(compile_args: true).as_system(),
  compile_args: '-DHDF5_SONAME="@0@"'.format(hdf5_soname.stdout().strip()),
)
ir_sources += files(
  'hdf.c', 'hdf_heap.c', 'hdf_library.c', 'sofa.c', 'sofa_geometry.c', 'sofa_table.c',
)
