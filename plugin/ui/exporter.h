// SPDX-License-Identifier: ISC
// Saves what sounds as one file: layers, shaping, equaliser and mix. [UI thread]
#ifndef PINFOLD_UI_EXPORTER_H
#define PINFOLD_UI_EXPORTER_H

#include "common/export.h"
#include "model.h"

typedef enum { EXPORT_IDLE, EXPORT_WORKING, EXPORT_SAVED, EXPORT_TAKEN, EXPORT_FAILED } ExportState;

/// Starts as zeros.
typedef struct {
  bool open;
  uint32_t rate;
  ExportSpec spec;
  char path[PATH_MAX];   ///< As it was typed; "" for one that is made up from the sound.
  char folder[PATH_MAX]; ///< Of the last export, where those go; "" for home.
  ExportState state;     ///< Taken means that the file is there already.
  char saved[PATH_MAX];
  ExportResult result;
  PinfoldError error;
  struct ExportTask *task;
} Exporter;

/// Gives the settings that most pedals take.
void exporter_init(Exporter *exporter);
void exporter_stop(Exporter *exporter);

/// Where the file would go.
void exporter_path(const Exporter *exporter, const Model *model, char path[PATH_MAX]);

/// Starts saving. A file that is there is replaced only by a second call, after EXPORT_TAKEN.
void exporter_save(Exporter *exporter, const Model *model);

/// True when saving has ended.
bool exporter_tick(Exporter *exporter);

#endif
