# SPDX-License-Identifier: ISC
jansson_dep = dependency('jansson')
text_dep = declare_dependency(
  include_directories: '.',
  link_with: static_library('pinfold-text', 'text.c', dependencies: jansson_dep),
  dependencies: jansson_dep,
)
