# SPDX-License-Identifier: ISC
soxr_dep = dependency('soxr')
mpg123_dep = dependency('libmpg123', version: '>=1.27', required: false)

engine_deps += [sndfile_dep, soxr_dep, dependency('yaml-0.1')]
if mpg123_dep.found()
  engine_deps += declare_dependency(dependencies: mpg123_dep, compile_args: '-DPINFOLD_HAVE_MPEG')
endif

ir_sources = files(
  'common/memo.c', 'common/path.c', 'common/report.c', 'common/text.c',
  'readers/audio.c', 'readers/clip_cache.c', 'readers/coded.c', 'readers/coefficients.c',
  'readers/file.c', 'readers/heading.c', 'readers/mpeg.c', 'readers/table.c',
  'layouts/b_format.c', 'layouts/fit.c', 'layouts/layouts.c', 'layouts/recipe.c',
  'layouts/routing.c',
  'configs/conf.c', 'configs/conf_files.c', 'configs/conf_words.c',
  'configs/circuit.c', 'configs/circuit_files.c', 'configs/dialect.c',
  'configs/apo.c', 'configs/apo_channels.c', 'configs/apo_expression.c', 'configs/apo_filters.c',
  'configs/brutefir.c', 'configs/brutefir_words.c',
  'configs/camilla.c', 'configs/camilla_filters.c', 'configs/yaml_tree.c',
  'chains/evaluate.c', 'chains/fold.c', 'chains/formula.c', 'chains/latency.c', 'chains/matrix.c',
  'chains/section.c', 'chains/transform.c',
  'browse.c', 'chain.c', 'load.c', 'stage.c',
)
subdir('analysis')
subdir('shaping')
subdir('motion')
engine_sources += ir_sources
