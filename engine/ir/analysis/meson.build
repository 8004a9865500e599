# SPDX-License-Identifier: ISC
ir_sources += files('analysis.c', 'spectrum.c', 'visit.c')
