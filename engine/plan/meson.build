# SPDX-License-Identifier: ISC
engine_sources += files('choice.c', 'devices.c', 'dimensions.c', 'offline.c', 'plan.c', 'settings.c')
