// SPDX-License-Identifier: ISC
// Which process keeps a resident kernel on a card. Two would each stop the other for whole time
// slices. The claim is a socket's abstract name, so it needs no file, and ends with its process.
// For any thread but audio.
#ifndef PINFOLD_CUDA_CLAIM_H
#define PINFOLD_CUDA_CLAIM_H

#include <pinfold/status.h>

#include <stdbool.h>
#include <stdint.h>

/// PINFOLD_BUSY if another process has the card.
PinfoldStatus claim_take(uint32_t device, PinfoldError *why);

/// One that this process does not have is left alone.
void claim_drop(uint32_t device);

bool claim_is_held_elsewhere(uint32_t device);

#endif
