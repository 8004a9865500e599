# SPDX-License-Identifier: ISC
# The command takes its own copy, as the library exports only its API.
sound_sources = files('bytes.c', 'container.c', 'legacy.c', 'ogg.c', 'sound.c', 'speakers.c')
engine_sources += sound_sources + files('raw_formats.c')
