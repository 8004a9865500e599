# SPDX-License-Identifier: ISC
ir_sources += files('cost.c', 'generator.c', 'lag.c', 'parameters.c', 'resample.c',
  'reverb_bands.c', 'reverb_time.c', 'shaping.c')
