// SPDX-License-Identifier: ISC
// What the editor leaves with the plugin, as hosts destroy it with its window: the side of A/B that
// does not sound, and the settings of the export. Sessions keep it. [UI thread]
//
// It is lines of a key, a space and a value. Keys that a version does not know are passed over.
#ifndef PINFOLD_UI_MEMO_H
#define PINFOLD_UI_MEMO_H

#include "compare.h"
#include "exporter.h"

/// Sends it to the plugin, if it has changed.
void memo_write(Model *model, const Compare *compare, const Exporter *exporter);

void memo_read(const Model *model, Compare *compare, Exporter *exporter);

#endif
