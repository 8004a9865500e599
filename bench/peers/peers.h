// SPDX-License-Identifier: ISC
// Measurements against GPL libraries, which is why this program is never installed.
#ifndef PINFOLD_BENCH_PEERS_PEERS_H
#define PINFOLD_BENCH_PEERS_PEERS_H

#include "row/subject.h"

/// zita-convolver with the partitions that it chooses itself, and with all of one block.
SubjectOpener subject_open_zita, subject_open_zita_uniform;

/// Prints, for each window size, the time of a forward and an inverse transform by Pinfold and by
/// FFTW's measured plans.
PinfoldStatus compare_ffts(PinfoldError *why);

#endif
