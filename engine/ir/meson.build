# SPDX-License-Identifier: ISC
soxr_dep = dependency('soxr')
mysofa_dep = dependency('libmysofa', required: false)
mpg123_dep = dependency('libmpg123', version: '>=1.27', required: false)

engine_deps += [sndfile_dep, soxr_dep]
if mysofa_dep.found()
  engine_deps += declare_dependency(dependencies: mysofa_dep, compile_args: '-DPINFOLD_HAVE_SOFA')
endif
if mpg123_dep.found()
  engine_deps += declare_dependency(dependencies: mpg123_dep, compile_args: '-DPINFOLD_HAVE_MPEG')
endif

ir_sources = files(
  'analysis.c', 'audio.c', 'b_format.c', 'browse.c', 'coefficients.c', 'conf.c', 'conf_files.c',
  'conf_words.c', 'file.c', 'fit.c', 'layout.c', 'load.c', 'maker.c', 'mpeg.c', 'names.c',
  'parameters.c', 'path.c', 'recipe.c', 'report.c', 'resample.c', 'shape.c', 'shelf.c', 'sofa.c',
  'spectrum.c', 'table.c', 'text.c', 'truncation.c', 'visit.c',
)
engine_sources += ir_sources
