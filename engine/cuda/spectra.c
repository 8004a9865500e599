// SPDX-License-Identifier: ISC
#include "cuda/spectra.h"

#include "cuda/placement.h"

#include <stdlib.h>

// A wider tile reads memory better. A larger one than this would keep its block from urgent work,
// less so in the resident kernel, which holds some blocks back for that.
#define MOST_TILE_BYTES ((size_t)1 << 20)
#define MOST_RESIDENT_TILE_BYTES ((size_t)3 << 19)
#define LEAST_TILE_BYTES ((size_t)256 << 10)
#define MOST_SMALL_BYTES ((size_t)512 << 10)
#define BUS_FILLING_BYTES ((size_t)16 << 20)
#define WORTH_TRIMMING_BYTES ((size_t)256 << 20)
enum { ENOUGH_TILES = 512, MOST_SLICES = 64, PRODUCTS_FOR_THREAD = 8 };

Target target_for(const LaneGeometry *geometry, size_t products) {
  const uint32_t size = geometry->partition;
  const uint32_t quad_shift = log2_of(size) - 1;
  const size_t products_per_output = divide_up(products, geometry->output_count);
  const size_t most_bytes =
      geometry->executor == PINFOLD_BACKEND_RESIDENT ? MOST_RESIDENT_TILE_BYTES : MOST_TILE_BYTES;
  uint32_t shift = MIN(quad_shift, log2_of(BLOCK_THREADS));
  for (; shift > log2_of(WARP_THREADS); shift--) {
    const size_t tile_bytes = products_per_output * QUAD_BYTES << shift;
    const bool is_few = geometry->output_count << (quad_shift - shift) < ENOUGH_TILES;
    if (tile_bytes <= (is_few ? LEAST_TILE_BYTES : most_bytes))
      break;
  }
  return (Target){.tile_shift = shift,
                  .is_small =
                      !geometry->is_bank && products * size * BIN_BYTES <= MOST_SMALL_BYTES &&
                      (geometry->input_count + geometry->output_count) * size <= MOST_SOLO_BINS};
}

uint32_t slice_shift_for(const LaneGeometry *bank) {
  const size_t products = (size_t)bank->input_count * bank->partitions;
  const uint32_t tile_shift = target_for(bank, products * bank->output_count).tile_shift;
  const uint32_t tiles = lane_sums(bank) * bank->partition / 2 >> tile_shift;
  // A row takes a thread about as long for one product as for four.
  const size_t work = bank->input_count * round_up(bank->partitions, 4) << tile_shift;
  const size_t wanted = MIN(divide_up(work / BLOCK_THREADS + 1, PRODUCTS_FOR_THREAD), MOST_SLICES);
  return log2_of(power_of_two_from((uint32_t)MIN(wanted, divide_up(ENOUGH_TILES, tiles))));
}

/// The partitions of a level that are stored in one way.
typedef struct {
  Ages ages;
  SpectraRun run;
  size_t *before; ///< For each range, the partitions of earlier ones that are here.
} Store;

typedef struct {
  const SpectraTable *table;
  Store stores[FORMAT_COUNT][RESIDENCES];
} Builder;

static Product *list_term(const Store *store, const SpectraTable *table, const SpectraTerm *term,
                          Product *next) {
  const Ages part = ages_of_range(&table->ranges[term->range], store->ages);
  const size_t tile_bytes =
      (size_t)tile_words(store->run.format, store->run.tile_shift) * WORD_BYTES;
  for (uint32_t age = part.from; age < part.to; age++)
    *next++ = (Product){(const char *)store->run.first +
                            (store->before[term->range] + age - part.from) * tile_bytes,
                        store->run.tile_stride, age << 8 | term->input};
  return next;
}

static void list_products(const Builder *builder, Product *products, uint32_t *first_product) {
  const SpectraTable *table = builder->table;
  Product *next = products;
  for (uint32_t o = 0; o < spectra_table_sums(table); o++) {
    for (SpectrumFormat format = 0; format < FORMAT_COUNT; format++) {
      for (uint32_t t = table->first_term[o]; t < table->first_term[o + 1]; t++)
        for (Residence residence = ON_DEVICE; residence <= MAPPED; residence++)
          next = list_term(&builder->stores[format][residence], table, &table->terms[t], next);
      *++first_product = (uint32_t)(next - products);
    }
  }
}

static PinfoldStatus send_products(GpuSpectra *spectra, LevelSpectra *level, const Builder *builder,
                                   PinfoldError *why) {
  const SpectraTable *table = builder->table;
  const size_t product_bytes = count_listed(table) * sizeof(Product);
  const size_t bytes =
      product_bytes + (FORMAT_COUNT * (size_t)spectra_table_sums(table) + 1) * sizeof(uint32_t);
  char *tables = calloc(bytes, 1);
  if (!tables)
    return FAIL_NO_MEMORY(why);
  PinfoldStatus status = device_alloc(spectra->gpu, bytes, &level->tables, why);
  if (!status) {
    list_products(builder, (Product *)tables, (uint32_t *)(tables + product_bytes));
    level->target.products = level->tables;
    level->target.first_product = (const uint32_t *)((char *)level->tables + product_bytes);
    spectra->spectra.device_bytes += bytes;
    status = device_write(spectra->gpu, level->tables, tables, bytes, why);
  }
  free(tables);
  return status;
}

static PinfoldStatus fill_store(Gpu *gpu, const Store *store, const SpectraTable *table,
                                const Transformer *transformer, PinfoldError *why) {
  Upload upload;
  PinfoldStatus status = upload_begin(&upload, gpu, transformer, store->run, why);
  for (uint32_t r = 0; !status && r < table->range_count; r++) {
    const SpectraRange *range = &table->ranges[r];
    const Ages part = ages_of_range(range, store->ages);
    store->before[r + 1] = store->before[r] + part.to - part.from;
    status = upload_add(&upload, table, range, part.from - range->first, part.to - part.from, why);
  }
  return upload_end(&upload, status, why);
}

static PinfoldStatus make_store(GpuSpectra *spectra, LevelSpectra *level, Builder *builder,
                                Residence residence, SpectrumFormat format, PinfoldError *why) {
  Store *store = &builder->stores[format][residence];
  const size_t count = count_stored(builder->table, store->ages);
  const size_t bytes = count * spectrum_bytes(builder->table, format);
  const size_t tile_stride = count * tile_words(format, level->target.tile_shift);
  if (count == 0)
    return PINFOLD_OK;
  if (count_listed(builder->table) > UINT32_MAX / 2 || tile_stride > UINT32_MAX)
    return FAIL(why, PINFOLD_TOO_LARGE, "the matrix is too large for a GPU");
  void **memory = &level->stores[residence][format];
  const PinfoldStatus status =
      (residence == ON_DEVICE ? device_alloc : mapped_alloc)(spectra->gpu, bytes, memory, why);
  *(residence == ON_DEVICE ? &spectra->spectra.device_bytes : &spectra->spectra.mapped_bytes) +=
      bytes;
  store->run = (SpectraRun){.first = *memory,
                            .tile_stride = (uint32_t)tile_stride,
                            .tile_shift = level->target.tile_shift,
                            .shift = log2_of(builder->table->level.partition),
                            .format = format,
                            .count = (uint32_t)count};
  return status;
}

static PinfoldStatus make_level(GpuSpectra *spectra, LevelSpectra *level, const SpectraTable *table,
                                uint32_t split, const Transformer *transformer, PinfoldError *why) {
  const LaneGeometry geometry = lane_geometry(table);
  const size_t mapped_before = spectra->spectra.mapped_bytes;
  const size_t entries = table->range_count + 1;
  level->target = target_for(&geometry, table->products);
  Builder builder = {.table = table};
  size_t *before = calloc(entries * FORMAT_COUNT * RESIDENCES, sizeof *before);
  PinfoldStatus status = before ? PINFOLD_OK : FAIL_NO_MEMORY(why);
  for (uint32_t s = 0; !status && s < FORMAT_COUNT * RESIDENCES; s++) {
    const SpectrumFormat format = s % FORMAT_COUNT;
    const Residence residence = s / FORMAT_COUNT;
    Store *store = &builder.stores[format][residence];
    *store = (Store){.ages = ages_stored(table, split, residence, format),
                     .before = before + s * entries};
    status = make_store(spectra, level, &builder, residence, format, why);
    if (!status && store->run.count)
      status = fill_store(spectra->gpu, store, table, transformer, why);
  }
  level->target.fills_bus = !spectra->gpu->integrated &&
                            spectra->spectra.mapped_bytes - mapped_before > BUS_FILLING_BYTES;
  if (!status)
    status = send_products(spectra, level, &builder, why);
  free(before);
  return status;
}

PinfoldStatus gpu_spectra_init(GpuSpectra *spectra, const SpectraRequest *request,
                               size_t stage_bytes, const Transformer *transformer,
                               PinfoldError *why) {
  const GpuSpectra *outgoing = (const GpuSpectra *)request->outgoing;
  Placement placement;
  PinfoldStatus status = placement_find(spectra->gpu, request, spectra->level_count, stage_bytes,
                                        outgoing ? outgoing->link_rate : 0, &placement, why);
  spectra->link_rate = placement.link_rate;
  for (uint32_t l = 0; !status && l < spectra->level_count; l++)
    status = make_level(spectra, &spectra->levels[l], &request->tables[l], placement.splits[l],
                        transformer, why);
  spectra->spectra.has_spilled = spectra->spectra.mapped_bytes && !spectra->gpu->integrated;
  return status;
}

void gpu_spectra_free(GpuSpectra *spectra) {
  Gpu *gpu = spectra->gpu;
  for (LevelSpectra *level = spectra->levels; level < spectra->levels + spectra->level_count;
       level++) {
    device_free(gpu, level->tables);
    for (SpectrumFormat format = 0; format < FORMAT_COUNT; format++) {
      device_free(gpu, level->stores[ON_DEVICE][format]);
      mapped_free(gpu, level->stores[MAPPED][format]);
    }
  }
  pthread_mutex_lock(&gpu->memory_lock);
  gpu->link_rate -= spectra->link_rate;
  pthread_mutex_unlock(&gpu->memory_lock);
  if (spectra->spectra.device_bytes > WORTH_TRIMMING_BYTES && !gpu->fault)
    device_trim(gpu);
}
