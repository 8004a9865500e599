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

# Each folder uses only those above it in this list.
ir_sources = files(
  'common/path.c', 'common/report.c', 'common/text.c',
  'readers/audio.c', 'readers/clip_cache.c', 'readers/coefficients.c', 'readers/file.c',
  'readers/heading.c', 'readers/mpeg.c', 'readers/table.c',
  'analysis/analysis.c', 'analysis/spectrum.c', 'analysis/visit.c',
  'shaping/cost.c', 'shaping/generator.c', 'shaping/lag.c', 'shaping/parameters.c', 'shaping/resample.c', 'shaping/shaping.c',
  'layouts/b_format.c', 'layouts/fit.c', 'layouts/layouts.c', 'layouts/recipe.c',
  'layouts/routing.c', 'layouts/sofa.c',
  'configs/conf.c', 'configs/conf_files.c', 'configs/conf_words.c',
  'browse.c', 'load.c',
)
engine_sources += ir_sources
