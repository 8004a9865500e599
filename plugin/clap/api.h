// SPDX-License-Identifier: ISC
// CLAP's headers. Debian 12 has only a part of them, inside DPF's source.
#ifndef PINFOLD_CLAP_API_H
#define PINFOLD_CLAP_API_H

#if __has_include(<clap/clap.h>)
#include <clap/clap.h>
#else
#include <clap/entry.h>
#include <clap/ext/audio-ports.h>
#include <clap/ext/gui.h>
#include <clap/ext/latency.h>
#include <clap/ext/params.h>
#include <clap/ext/state.h>
#include <clap/ext/timer-support.h>
#include <clap/plugin-factory.h>
#endif

/// The extension by which a host announces an export, which that part lacks.
#define RENDER_EXTENSION "clap.render"
enum { RENDER_REALTIME = 0, RENDER_OFFLINE = 1 };
typedef struct {
  bool (*needs_real_time)(const clap_plugin_t *plugin);
  bool (*set_mode)(const clap_plugin_t *plugin, int32_t mode);
} RenderExtension;

#endif
