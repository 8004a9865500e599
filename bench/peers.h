// SPDX-License-Identifier: ISC
// Runs pinfold-peers, which is built where zita-convolver and FFTW are, and is never installed.
#ifndef PINFOLD_BENCH_PEERS_H
#define PINFOLD_BENCH_PEERS_H

#include "child.h"
#include "row/row.h"

bool peers_present(void);

/// Whether zita-convolver can do what `spec` describes.
bool peers_zita_fits(const RowSpec *spec);

PinfoldStatus peers_run_zita(const RowSpec *spec, RowFigures *figures, PinfoldError *why);

/// The output has a line "size=N pinfold_us=T fftw_us=T" for each size.
PinfoldStatus peers_run_ffts(CommandResult *result, PinfoldError *why);

#endif
