# SPDX-License-Identifier: ISC
base_sources = files('error.c', 'memory.c')
engine_sources += files('status.c')
