# SPDX-License-Identifier: ISC
mysofa_dep = dependency('libmysofa', required: false)
if mysofa_dep.found()
  engine_deps += declare_dependency(dependencies: mysofa_dep, compile_args: '-DPINFOLD_HAVE_SOFA')
endif

ir_sources += files('fields.c', 'sofa.c')
