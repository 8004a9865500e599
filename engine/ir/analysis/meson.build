# SPDX-License-Identifier: ISC
ir_sources += files('analysis.c', 'decay.c', 'levels.c', 'phase.c', 'spectrum.c', 'visit.c')
