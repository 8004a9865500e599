# SPDX-License-Identifier: ISC
ir_sources += files('cost.c', 'generator.c', 'lag.c', 'parameters.c', 'resample.c', 'shaping.c')
