// SPDX-License-Identifier: ISC
#include "cuda/placement.h"

#include "base/memory.h"
#include "cuda/device_list.h"

Ages ages_stored(const SpectraTable *table, uint32_t split, Residence residence,
                 SpectrumFormat format) {
  const uint32_t end = table->level.partitions;
  const Ages there = residence == ON_DEVICE ? (Ages){0, split} : (Ages){split, end};
  const uint32_t from = MAX(there.from, format == FORMAT_COMPACT ? table->compact_from : 0);
  return (Ages){from,
                MAX(MIN(there.to, format == FORMAT_COMPACT ? end : table->compact_from), from)};
}

size_t count_stored(const SpectraTable *table, Ages ages) {
  size_t count = 0;
  for (uint32_t r = 0; r < table->range_count; r++) {
    const Ages part = ages_of_range(&table->ranges[r], ages);
    count += part.to - part.from;
  }
  return count;
}

size_t count_listed(const SpectraTable *table) {
  size_t count = 0;
  for (uint32_t t = 0; t < spectra_table_terms(table); t++)
    count += table->ranges[table->terms[t].range].count;
  return count;
}

static size_t bytes_in(const SpectraTable *table, uint32_t split, Residence residence) {
  size_t bytes = 0;
  for (SpectrumFormat format = 0; format < FORMAT_COUNT; format++)
    bytes += count_stored(table, ages_stored(table, split, residence, format)) *
             spectrum_bytes(table, format);
  return bytes;
}

/// The first partition that does not fit in the budget for every path.
static uint32_t find_split(const SpectraTable *table, size_t budget) {
  uint32_t low = 0;
  uint32_t high = table->level.partitions;
  while (low < high) {
    const uint32_t middle = (low + high + 1) / 2;
    if (bytes_in(table, middle, ON_DEVICE) <= budget)
      low = middle;
    else
      high = middle - 1;
  }
  return low;
}

static Placement place(const SpectraRequest *request, uint32_t count, size_t budget) {
  Placement placement = {.link_rate = 0};
  for (uint32_t l = 0; l < count; l++)
    budget -= MIN(budget, count_listed(&request->tables[l]) * sizeof(Product));
  for (uint32_t l = 0; l < count; l++) {
    const SpectraTable *table = &request->tables[l];
    placement.splits[l] = find_split(table, budget);
    const size_t mapped = bytes_in(table, placement.splits[l], MAPPED);
    // Once a level spills, all later ones do, so that the earliest taps are the ones on the device.
    budget = mapped ? 0 : budget - bytes_in(table, placement.splits[l], ON_DEVICE);
    // A response that several paths share is read for each, and a bank's fade reads two rows.
    const size_t products = table->products * (table->rows ? SELECTION_COUNT : 1);
    placement.mapped_bytes += mapped;
    placement.link_rate += (double)mapped * (double)products / (double)table->stored *
                           request->rate / table->level.partition;
  }
  return placement;
}

static PinfoldStatus refuse_spill(double needed, double room, PinfoldError *why) {
  return FAIL(why, PINFOLD_TOO_LARGE,
              "the filter does not fit in the GPU's memory, and the rest would have to cross the "
              "bus at %.1f GB/s, where there is room for %.1f",
              needed * 1e-9, MAX(room, 0) * 1e-9);
}

PinfoldStatus placement_find(Gpu *gpu, const SpectraRequest *request, uint32_t count,
                             size_t stage_bytes, double outgoing_rate, Placement *placement,
                             PinfoldError *why) {
  const PinfoldSettings *settings = request->settings;
  *placement = (Placement){.link_rate = 0};
  if (gpu->integrated)
    return PINFOLD_OK;
  const size_t limit = settings->gpu_memory
                           ? settings->gpu_memory - MIN(settings->gpu_memory, stage_bytes)
                           : SIZE_MAX;
  const double least_rate = place(request, count, limit).link_rate;
  size_t available = 0;
  PinfoldStatus status = device_available(&available, why);
  if (!status && place(request, count, MIN(limit, available)).link_rate > least_rate) {
    device_trim(gpu);
    status = device_available(&available, why);
  }
  if (status)
    return status;
  const size_t outgoing_bytes = request->outgoing ? request->outgoing->device_bytes : 0;
  const Placement now = place(request, count, MIN(limit, available));
  const Placement alone = place(request, count, MIN(limit, available + outgoing_bytes));
  // Better now than once all that fits has been uploaded.
  if (alone.mapped_bytes && (status = memory_check(alone.mapped_bytes, why)))
    return status;

  const bool has_deadlines = !settings->offline && settings->late != PINFOLD_LATE_WAIT;
  pthread_mutex_lock(&gpu->memory_lock);
  const double room = device_link_rate(gpu->index) - gpu->link_rate;
  if (has_deadlines && alone.link_rate > MAX(room + outgoing_rate, 0))
    status = refuse_spill(alone.link_rate, room + outgoing_rate, why);
  else if (now.link_rate > alone.link_rate || (has_deadlines && now.link_rate > MAX(room, 0)))
    status = FAIL(why, PINFOLD_NO_MEMORY, "the GPU has no room for two such filters at once");
  else
    *placement = now;
  placement->link_rate = has_deadlines ? placement->link_rate : 0;
  gpu->link_rate += placement->link_rate;
  pthread_mutex_unlock(&gpu->memory_lock);
  return status;
}
