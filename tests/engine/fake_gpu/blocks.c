// SPDX-License-Identifier: ISC
#include "engine/fake_gpu/blocks.h"

#include "support/require.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define DEVICE_BIT ((uintptr_t)1 << 55)
enum { LARGE_BYTES = 256 << 10, MOST_BLOCKS = 1 << 14, ALIGNMENT = 256 };

typedef struct {
  uintptr_t address;
  size_t bytes;
  char *memory;
  bool is_clear;
} Block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Block blocks[MOST_BLOCKS]; ///< By address.
static size_t count;

/// The first block past the address.
static size_t after(uintptr_t address) {
  size_t low = 0;
  for (size_t high = count; low < high;) {
    const size_t middle = (low + high) / 2;
    if (blocks[middle].address <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static Block *find(const void *pointer, size_t bytes) {
  const uintptr_t address = (uintptr_t)pointer;
  const size_t next = after(address);
  if (next == 0 || address + bytes > blocks[next - 1].address + blocks[next - 1].bytes)
    test_die("the GPU touches %zu bytes at %p, which it does not have", bytes, pointer);
  return &blocks[next - 1];
}

void *fake_block_new(size_t bytes, bool on_device) {
  void *memory = NULL;
  if (bytes >= LARGE_BYTES)
    memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  else if (posix_memalign(&memory, ALIGNMENT, bytes) == 0)
    memset(memory, 0xFF, bytes);
  const uintptr_t address = (uintptr_t)memory | (on_device ? DEVICE_BIT : 0);
  pthread_mutex_lock(&lock);
  if (!memory || memory == MAP_FAILED || count == MOST_BLOCKS)
    test_die("the fake has no memory");
  const size_t at = after(address);
  memmove(&blocks[at + 1], &blocks[at], (count++ - at) * sizeof *blocks);
  blocks[at] = (Block){address, bytes, memory, bytes >= LARGE_BYTES};
  pthread_mutex_unlock(&lock);
  return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

size_t fake_block_size(const void *address) {
  pthread_mutex_lock(&lock);
  const size_t bytes = find(address, 1)->bytes;
  pthread_mutex_unlock(&lock);
  return bytes;
}

void fake_block_free(void *address) {
  pthread_mutex_lock(&lock);
  Block *block = find(address, 1);
  if (block->address != (uintptr_t)address)
    test_die("%p is freed, and is not the start of a block", address);
  if (block->bytes >= LARGE_BYTES)
    munmap(block->memory, block->bytes);
  else
    free(block->memory);
  memmove(block, block + 1, (size_t)(&blocks[--count] - block) * sizeof *block);
  pthread_mutex_unlock(&lock);
}

void *fake_reach(const void *address, size_t bytes) {
  pthread_mutex_lock(&lock);
  Block *block = find(address, bytes);
  block->is_clear = false;
  char *memory = block->memory + ((uintptr_t)address - block->address);
  pthread_mutex_unlock(&lock);
  return memory;
}

void fake_block_clear(void *address, size_t bytes) {
  if (!fake_block_is_clear(address))
    memset(fake_reach(address, bytes), 0, bytes);
}

bool fake_block_is_clear(const void *address) {
  pthread_mutex_lock(&lock);
  const bool is_clear = find(address, 1)->is_clear;
  pthread_mutex_unlock(&lock);
  return is_clear;
}
