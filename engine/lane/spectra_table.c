// SPDX-License-Identifier: ISC
#include "lane/spectra_table.h"

#include "base/error.h"
#include "base/numbers.h"
#include "lane/filter.h"

#include <stdlib.h>

#include <xxhash.h>

static bool append_range(SpectraTable *table, uint32_t *capacity, SpectraRange range) {
  if (table->range_count == *capacity) {
    *capacity = *capacity * 2 + 16;
    SpectraRange *grown = realloc(table->ranges, *capacity * sizeof *grown);
    if (!grown)
      return false;
    table->ranges = grown;
  }
  table->ranges[table->range_count++] = range;
  return true;
}

static bool is_silent(const SpectraTable *table, uint32_t response, uint32_t first,
                      uint32_t count) {
  const size_t size = table->level.partition;
  return filter_response_is_silent(table->filter, response,
                                   table->first_tap + (int64_t)(first * size), count * size);
}

/// Response r gets the ranges from first_range[r] up to first_range[r + 1].
static bool find_ranges(SpectraTable *table, uint32_t *first_range) {
  const uint32_t partitions = table->level.partitions;
  uint32_t capacity = 0;
  for (uint32_t r = 0; r < table->filter->response_count; r++) {
    bool in_range = false;
    for (uint32_t p = 0; p < partitions; p++) {
      // A bank's response has a single range, with any silence inside it.
      const bool sounds = !is_silent(table, r, p, table->rows && in_range ? partitions - p : 1);
      if (sounds && !in_range &&
          !append_range(table, &capacity, (SpectraRange){r, p, 0, table->stored}))
        return false;
      if (sounds) {
        table->ranges[table->range_count - 1].count++;
        table->stored++;
      }
      in_range = sounds;
    }
    first_range[r + 1] = table->range_count;
  }
  return true;
}

/// Lists the channels that have a range, and returns the number of terms.
static size_t find_channels(SpectraTable *table, const uint32_t *first_range) {
  const PinfoldFilter *filter = table->filter;
  bool input_used[PINFOLD_MAX_CHANNELS] = {false};
  size_t terms = 0;
  for (uint32_t output = 0; output < filter->outputs; output++) {
    const size_t before = terms;
    for (uint32_t input = 0; input < filter->inputs; input++) {
      const uint32_t r = filter_response_of(filter, input, output);
      if (r != NO_RESPONSE && first_range[r + 1] > first_range[r]) {
        terms += first_range[r + 1] - first_range[r];
        input_used[input] = true;
      }
    }
    if (terms > before)
      table->outputs[table->output_count++] = output;
  }
  for (uint32_t input = 0; input < filter->inputs; input++)
    if (input_used[input])
      table->inputs[table->input_count++] = input;
  return terms;
}

static bool find_terms(SpectraTable *table, const uint32_t *first_range) {
  table->terms = calloc(find_channels(table, first_range) + 1, sizeof *table->terms);
  if (!table->terms)
    return false;
  uint32_t count = 0;
  for (uint32_t o = 0; o < table->output_count; o++) {
    for (uint32_t i = 0; i < table->input_count; i++) {
      const uint32_t r = filter_response_of(table->filter, table->inputs[i], table->outputs[o]);
      if (r == NO_RESPONSE)
        continue;
      for (uint32_t range = first_range[r]; range < first_range[r + 1]; range++) {
        table->terms[count++] = (SpectraTerm){i, range};
        table->products += table->ranges[range].count;
      }
    }
    table->first_term[o + 1] = count;
  }
  return true;
}

/// Any input may come to take any row, so the level has all channels.
static bool find_row_terms(SpectraTable *table, uint32_t inputs, const uint32_t *first_range) {
  const PinfoldFilter *rows = table->filter;
  for (; table->input_count < inputs; table->input_count++)
    table->inputs[table->input_count] = table->input_count;
  for (; table->output_count < rows->outputs; table->output_count++)
    table->outputs[table->output_count] = table->output_count;
  table->terms = calloc(rows->path_count + 1, sizeof *table->terms);
  uint32_t count = 0;
  for (uint32_t sum = 0; table->terms && sum < spectra_table_sums(table); sum++) {
    const uint32_t r = filter_response_of(rows, sum / rows->outputs, sum % rows->outputs);
    if (r != NO_RESPONSE && first_range[r + 1] > first_range[r])
      table->terms[count++].range = first_range[r];
    table->first_term[sum + 1] = count;
  }
  table->products = (size_t)inputs * rows->outputs * table->level.partitions;
  return table->terms != NULL;
}

PinfoldStatus spectra_table_init(SpectraTable *table, const PinfoldFilter *filter,
                                 const PinfoldLevel *level, uint32_t latency, PinfoldError *why) {
  const uint32_t rows = filter->rows ? filter->rows->inputs : 0;
  *table =
      (SpectraTable){.filter = rows ? filter->rows : filter,
                     .level = *level,
                     .first_tap = (int64_t)level->offset - latency,
                     .compact_from = level->partitions,
                     .inputs = calloc(filter->inputs, sizeof(uint32_t)),
                     .outputs = calloc(filter->outputs, sizeof(uint32_t)),
                     .first_term = calloc(filter->outputs * MAX(rows, 1) + 1, sizeof(uint32_t)),
                     .rows = rows};
  uint32_t *first_range = calloc(table->filter->response_count + 1, sizeof *first_range);
  const bool made =
      table->inputs && table->outputs && table->first_term && first_range &&
      find_ranges(table, first_range) &&
      (rows ? find_row_terms(table, filter->inputs, first_range) : find_terms(table, first_range));
  free(first_range);
  return made ? PINFOLD_OK : FAIL_NO_MEMORY(why);
}

void spectra_table_free(SpectraTable *table) {
  free(table->inputs);
  free(table->outputs);
  free(table->first_term);
  free(table->terms);
  free(table->ranges);
  *table = (SpectraTable){0};
}

static void digest_add(Digest *digest, const void *data, size_t bytes, uint64_t position) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(data, bytes, position);
  digest->low += hash.low64;
  digest->high += hash.high64;
}

Digest spectra_table_digest(const SpectraTable *table) {
  const PinfoldLevel *level = &table->level;
  const int64_t place[] = {level->executor, level->partition, level->partitions,   level->offset,
                           level->slack,    table->first_tap, table->compact_from, table->rows};
  Digest digest = {0, 0};
  uint64_t position = 0;
  digest_add(&digest, place, sizeof place, position++);
  digest_add(&digest, table->inputs, table->input_count * sizeof(uint32_t), position++);
  digest_add(&digest, table->outputs, table->output_count * sizeof(uint32_t), position++);
  digest_add(&digest, table->first_term, (spectra_table_sums(table) + 1) * sizeof(uint32_t),
             position++);
  digest_add(&digest, table->terms, spectra_table_terms(table) * sizeof(SpectraTerm), position++);
  for (const SpectraRange *range = table->ranges; range < table->ranges + table->range_count;
       range++)
    digest_add(&digest, (uint32_t[]){range->first, range->count}, 2 * sizeof(uint32_t), position++);
  return digest;
}

/// So few that their taps are still in the cache when they are checked and hashed.
static uint32_t partitions_per_read(const SpectraTable *table) {
  enum { READ_TAPS = 16384 };
  return MAX(READ_TAPS / table->level.partition, 1);
}

PinfoldStatus spectra_table_read(const SpectraTable *table, const SpectraRange *range,
                                 uint32_t skip, uint32_t count, float *taps, Digest *digests,
                                 PinfoldError *why) {
  const size_t size = table->level.partition, batch = partitions_per_read(table);
  for (size_t p = 0; p < count; p++) {
    const int64_t first = table->first_tap + (int64_t)((range->first + skip + p) * size);
    const PinfoldStatus status =
        p % batch ? PINFOLD_OK
                  : filter_read_response(table->filter, range->response, first,
                                         MIN(batch, count - p) * size, taps + p * size, why);
    if (status)
      return status;
    if (!table->taps_read && !digests)
      continue;
    Digest digest = {0, 0};
    digest_add(&digest, taps + p * size, size * sizeof *taps, 0);
    if (digests)
      digests[p] = digest;
    if (table->taps_read)
      digest_add(table->taps_read, &digest, sizeof digest, range->index + skip + p);
  }
  return PINFOLD_OK;
}

PinfoldStatus spectra_table_digest_taps(const SpectraTable *table, Digest *digest,
                                        PinfoldError *why) {
  const uint32_t batch = partitions_per_read(table);
  float *taps = malloc((size_t)batch * table->level.partition * sizeof *taps);
  SpectraTable reading = *table;
  reading.taps_read = digest;
  *digest = (Digest){0, 0};
  PinfoldStatus status = taps ? PINFOLD_OK : FAIL_NO_MEMORY(why);
  for (const SpectraRange *range = table->ranges; range < table->ranges + table->range_count;
       range++)
    for (uint32_t done = 0; !status && done < range->count; done += batch)
      status = spectra_table_read(&reading, range, done, MIN(batch, range->count - done), taps,
                                  NULL, why);
  free(taps);
  return status;
}
