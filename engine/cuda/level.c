// SPDX-License-Identifier: ISC
#include "cuda/level.h"

#include "base/numbers.h"
#include "cuda/pools.h"
#include "cuda/upload.h"

#include <stdlib.h>

// A wider tile reads memory better. A larger one than this would keep its block from urgent work.
#define MOST_TILE_BYTES ((size_t)1 << 20)
#define LEAST_TILE_BYTES ((size_t)256 << 10)
#define BUS_FILLING_BYTES ((size_t)16 << 20)
enum { ENOUGH_TILES = 512 };

uint32_t level_tile_shift(const SpectraTable *table) {
  const uint32_t quad_shift = log2_of(table->level.partition) - 1;
  const size_t products_per_output = divide_up(table->products, table->output_count);
  uint32_t shift = MIN(quad_shift, log2_of(BLOCK_THREADS));
  for (; shift > log2_of(WARP_THREADS); shift--) {
    const size_t tile_bytes = products_per_output * QUAD_BYTES << shift;
    const bool is_few = table->output_count << (quad_shift - shift) < ENOUGH_TILES;
    if (tile_bytes <= (is_few ? LEAST_TILE_BYTES : MOST_TILE_BYTES))
      break;
  }
  return shift;
}

size_t level_fixed_bytes(const SpectraTable *table) {
  const size_t spectra = (size_t)table->input_count * table->level.partitions + table->output_count;
  return spectra * table->level.partition * BIN_BYTES + table->products * sizeof(Product);
}

/// The partitions of a range that come before `split`.
static uint32_t count_before(const SpectraRange *range, uint32_t split) {
  return split > range->first ? MIN(split - range->first, range->count) : 0;
}

static size_t stored_before(const SpectraTable *table, uint32_t split) {
  size_t stored = 0;
  for (uint32_t r = 0; r < table->range_count; r++)
    stored += count_before(&table->ranges[r], split);
  return stored;
}

/// The first partition that does not fit in the budget for every path.
static uint32_t find_split(const SpectraTable *table, size_t budget) {
  const size_t room = budget / ((size_t)table->level.partition * BIN_BYTES);
  uint32_t low = 0;
  uint32_t high = table->level.partitions;
  while (low < high) {
    const uint32_t middle = (low + high + 1) / 2;
    if (stored_before(table, middle) <= room)
      low = middle;
    else
      high = middle - 1;
  }
  return low;
}

typedef struct {
  const SpectraTable *table;
  uint32_t split;
  SpectraTarget places[PLACES]; ///< All the partitions of each place.
} Placement;

static void list_products(const Placement *placement, size_t *on_device_before, Product *products,
                          uint32_t *first_product) {
  const SpectraTable *table = placement->table;
  for (uint32_t r = 0; r < table->range_count; r++)
    on_device_before[r + 1] =
        on_device_before[r] + count_before(&table->ranges[r], placement->split);

  uint32_t count = 0;
  for (uint32_t o = 0; o < table->output_count; o++) {
    for (uint32_t t = table->first_term[o]; t < table->first_term[o + 1]; t++) {
      const SpectraTerm *term = &table->terms[t];
      const SpectraRange *range = &table->ranges[term->range];
      size_t next[PLACES] = {on_device_before[term->range],
                             range->index - on_device_before[term->range]};
      for (uint32_t age = range->first; age < range->first + range->count; age++) {
        const int place = age < placement->split ? ON_DEVICE : MAPPED;
        const SpectraTarget *target = &placement->places[place];
        products[count++] = (Product){(const char *)target->first +
                                          (next[place]++ * QUAD_BYTES << target->tile_shift),
                                      target->tile_stride, age << 8 | term->input};
      }
    }
    first_product[o + 1] = count;
  }
}

static PinfoldStatus send_products(GpuLevel *level, Gpu *gpu, const Placement *placement,
                                   PinfoldError *why) {
  const SpectraTable *table = placement->table;
  const size_t product_bytes = table->products * sizeof(Product);
  const size_t bytes = product_bytes + (table->output_count + 1) * sizeof(uint32_t);
  char *tables = calloc(bytes, 1);
  size_t *on_device_before = calloc(table->range_count + 1, sizeof *on_device_before);
  PinfoldStatus status = device_alloc(gpu, bytes, &level->tables, why);
  if (!status && (!tables || !on_device_before))
    status = FAIL_NO_MEMORY(why);
  if (!status) {
    list_products(placement, on_device_before, (Product *)tables,
                  (uint32_t *)(tables + product_bytes));
    level->spectra.products = level->tables;
    level->spectra.first_product = (const uint32_t *)((char *)level->tables + product_bytes);
    status = upload_bytes(gpu, level->tables, tables, bytes, why);
  }
  free(on_device_before);
  free(tables);
  return status;
}

static PinfoldStatus send_filter(Gpu *gpu, const Placement *placement, int place,
                                 const Transformer *transformer, PinfoldError *why) {
  const SpectraTable *table = placement->table;
  Upload upload;
  PinfoldStatus status = upload_begin(&upload, gpu, transformer, placement->places[place], why);
  for (uint32_t r = 0; !status && r < table->range_count; r++) {
    const SpectraRange *range = &table->ranges[r];
    const uint32_t before = count_before(range, placement->split);
    status = place == ON_DEVICE
                 ? upload_add(&upload, table, range, 0, before, why)
                 : upload_add(&upload, table, range, before, range->count - before, why);
  }
  return upload_end(&upload, status, why);
}

static PinfoldStatus place_filter(GpuLevel *level, Gpu *gpu, const SpectraTable *table,
                                  const Transformer *transformer, size_t *budget,
                                  PinfoldError *why) {
  const size_t spectrum_bytes = (size_t)table->level.partition * BIN_BYTES;
  Placement placement = {.table = table, .split = find_split(table, *budget)};
  const size_t on_device = stored_before(table, placement.split);
  const size_t counts[PLACES] = {on_device, table->stored - on_device};
  if (table->products > UINT32_MAX / 2 || table->stored << level->spectra.tile_shift > UINT32_MAX)
    return FAIL(why, PINFOLD_TOO_LARGE, "the matrix is too large for a GPU");
  // Once a level spills, all later ones do, so that the earliest taps are the ones on the device.
  *budget = counts[MAPPED] ? 0 : *budget - on_device * spectrum_bytes;
  level->device_bytes += on_device * spectrum_bytes;
  level->mapped_bytes = counts[MAPPED] * spectrum_bytes;
  level->fills_bus = !gpu->integrated && level->mapped_bytes > BUS_FILLING_BYTES;

  PinfoldStatus status = PINFOLD_OK;
  for (int place = 0; !status && place < PLACES; place++) {
    if (counts[place] == 0)
      continue;
    status = (place == ON_DEVICE ? device_alloc : pinned_alloc)(gpu, counts[place] * spectrum_bytes,
                                                                &level->filter[place], why);
    placement.places[place] =
        (SpectraTarget){.first = level->filter[place],
                        .tile_stride = (uint32_t)(counts[place] << level->spectra.tile_shift),
                        .tile_shift = level->spectra.tile_shift,
                        .shift = level->spectra.shift,
                        .count = (uint32_t)counts[place]};
    if (!status)
      status = send_filter(gpu, &placement, place, transformer, why);
  }
  return status ? status : send_products(level, gpu, &placement, why);
}

PinfoldStatus level_init(GpuLevel *level, Gpu *gpu, const SpectraTable *table, LevelFormat format,
                         const Transformer *transformer, size_t *budget, PinfoldError *why) {
  const size_t stride_bytes = (size_t)format.stride * QUAD_BYTES;
  const size_t delayed = (size_t)table->input_count * table->level.partitions;
  const size_t sum_bytes = round_up(table->output_count, format.channel_multiple) * stride_bytes;
  *level = (GpuLevel){.spectra = {.shift = log2_of(table->level.partition),
                                  .tile_shift = format.tile_shift,
                                  .stride = format.stride,
                                  .depth = table->level.partitions,
                                  .inputs = table->input_count,
                                  .outputs = table->output_count},
                      .delay_line_bytes = round_up(delayed, format.channel_multiple) * stride_bytes,
                      .device_bytes = level_fixed_bytes(table)};
  const PinfoldStatus status = device_alloc_zeroed(gpu, level->delay_line_bytes + sum_bytes,
                                                   &level->spectra.delay_line, why);
  if (status)
    return status;
  level->spectra.sums = (char *)level->spectra.delay_line + level->delay_line_bytes;
  return place_filter(level, gpu, table, transformer, budget, why);
}

void level_free(GpuLevel *level, Gpu *gpu) {
  device_free(gpu, level->spectra.delay_line);
  device_free(gpu, level->tables);
  device_free(gpu, level->filter[ON_DEVICE]);
  pinned_free(gpu, level->filter[MAPPED]);
}
