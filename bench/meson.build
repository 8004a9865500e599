# SPDX-License-Identifier: ISC
bench_include = [include_directories('.'), engine_include]
bench_deps = [common_dep, dl_dep, sndfile_dep, threads_dep]

# Measuring one row: all that the peers and the tests need.
bench_rows = static_library('pinfold-bench-rows',
  'child.c', 'machine.c', 'peers.c',
  'row/figures.c', 'row/histogram.c', 'row/instance.c', 'row/measure.c', 'row/noise.c',
  'row/reference.c', 'row/rig.c', 'row/row.c', 'row/subject_echo.c', 'row/subject_engine.c',
  'row/plugin.c', 'row/subject_ladspa.c', 'row/subject_lv2.c', 'row/churn.c',
  'row/subject_bank.c', 'row/switching.c',
  objects: engine_base.extract_objects(base_sources, 'gpu_module.c'),
  include_directories: bench_include,
  dependencies: bench_deps,
)
bench_rows_dep = declare_dependency(
  include_directories: bench_include, link_with: bench_rows, dependencies: bench_deps)

# The subcommand.
bench_library = static_library('pinfold-bench',
  'against.c', 'main.c', 'record.c', 'request.c', 'session.c', 'table.c',
  'report/chart.c', 'report/costs.c', 'report/distributions.c', 'report/labels.c',
  'report/report.c', 'report/tables.c',
  'suites/capacity.c', 'suites/cpu.c', 'suites/crowds.c', 'suites/gpu.c', 'suites/grid.c',
  'suites/level.c', 'suites/link.c', 'suites/load.c', 'suites/motion.c', 'suites/render.c',
  'suites/suites.c', 'motion/sidebands.c',
  jack_dep.found() and liblo_dep.found() ? ['motion/clients.c', 'motion/studio.c']
                                         : 'motion/without_jack.c',
  dependencies: [bench_rows_dep, jack_dep, program_dep],
)
bench_dep = declare_dependency(
  include_directories: '.', link_with: bench_library, dependencies: pinfold_dep)

subdir('peers')
subdir('probes')
