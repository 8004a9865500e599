# SPDX-License-Identifier: ISC
engine_sources += files(
  'align.c', 'blend.c', 'controls.c', 'design.c', 'layers.c', 'leveller.c', 'mix_down.c')
