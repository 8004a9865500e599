// SPDX-License-Identifier: ISC
// The memory that the fake's work may touch. A device address is none on the host, so the host
// crashes if it reads one.
#ifndef PINFOLD_TESTS_FAKE_BLOCKS_H
#define PINFOLD_TESTS_FAKE_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>

/// Notes memory that starts as NaN if it is small, and returns its address.
void *fake_block_new(size_t bytes, bool on_device);

/// Returns its size.
size_t fake_block_size(const void *address);

void fake_block_free(void *address);

/// Where the fake finds so many bytes at an address. It ends the process if no block has them all.
void *fake_reach(const void *address, size_t bytes);

/// Clears a whole block, without touching the pages of a large one.
void fake_block_clear(void *address, size_t bytes);

/// Whether the block that has the address was cleared and not reached since.
bool fake_block_is_clear(const void *address);

#endif
