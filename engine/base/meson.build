# SPDX-License-Identifier: ISC
# The adapters take their own copy of these, as the library exports only its API.
base_text_sources = files('error.c', 'fork.c', 'quantity.c')
base_sources = base_text_sources + files('memory.c')
engine_sources += files('floats.c', 'status.c')
