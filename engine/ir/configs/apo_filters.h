// SPDX-License-Identifier: ISC
// The commands of Equalizer APO that filter the selected channels. Each overwrites its `text`.
#ifndef PINFOLD_IR_CONFIGS_APO_FILTERS_H
#define PINFOLD_IR_CONFIGS_APO_FILTERS_H

#include "ir/configs/circuit.h"

void apo_preamp(Circuit *circuit, Selected selected, char *text);
void apo_delay(Circuit *circuit, Selected selected, char *text);
void apo_filter(Circuit *circuit, Selected selected, char *text);
void apo_graphic(Circuit *circuit, Selected selected, char *text);

/// Whether the line is a row of the table that REW exports: "1 True Auto PK 63.5 -5.0 4.0".
bool apo_is_table_row(const char *line);
void apo_table_row(Circuit *circuit, Selected selected, char *text);

#endif
