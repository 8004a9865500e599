// SPDX-License-Identifier: ISC
#include "stream/prepared.h"

#include "base/error.h"
#include "base/fork.h"
#include "cpu/executor.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;
static PreparedFilter *shared;

static PinfoldStatus make_tables(PreparedFilter *prepared, const PinfoldFilter *filter,
                                 const PinfoldPlan *plan, PinfoldError *why) {
  for (uint32_t l = 0; l < plan->level_count; l++) {
    SpectraTable *table = &prepared->tables[prepared->table_count++];
    const PinfoldStatus status =
        spectra_table_init(table, filter, &plan->levels[l], plan->latency, why);
    if (status)
      return status;
    if (table->stored == 0) {
      spectra_table_free(table);
      prepared->table_count--;
      continue;
    }
    table->compact_from = plan_full_partitions(&table->level, plan->compact_from);
    const Digest digest = spectra_table_digest(table);
    prepared->key.tables.low += digest.low;
    prepared->key.tables.high += digest.high;
  }
  const PinfoldLevel *first = &prepared->tables[0].level;
  prepared->first_lane = first->in_call && first->executor == PINFOLD_BACKEND_CPU;
  return PINFOLD_OK;
}

PinfoldStatus prepared_begin(const PinfoldFilter *filter, const Choice *choice,
                             const PinfoldSettings *settings, PreparedFilter **prepared,
                             PinfoldError *why) {
  PreparedFilter *made = *prepared = calloc(1, sizeof *made);
  if (!made)
    return FAIL_NO_MEMORY(why);
  const Dimensions *dimensions = &choice->request.dimensions;
  const bool on_gpu = backend_is_gpu(choice->plan.backend);
  made->references = 1;
  made->executor = on_gpu ? &choice->gpu->executor : &cpu_executor;
  made->key = (PreparedKey){.gpu_memory = on_gpu ? settings->gpu_memory : 0,
                            .inputs = dimensions->inputs,
                            .outputs = dimensions->outputs,
                            .rate = dimensions->rate,
                            .device = on_gpu ? settings->device : 0};
  const PinfoldStatus status = make_tables(made, filter, &choice->plan, why);
  if (status || !on_gpu || !made->table_count || made->first_lane)
    return status;
  return standby_filter_begin(&made->standby, filter, choice, made->tables, made->table_count, why);
}

/// A shared filter that agrees with `wanted` in its key and the taps of its first `known` tables.
/// [holding shared_lock]
static PreparedFilter *find(const PreparedFilter *wanted, uint32_t known) {
  PreparedFilter *other = shared;
  while (other && (memcmp(&other->key, &wanted->key, sizeof wanted->key) != 0 ||
                   memcmp(other->taps, wanted->taps, known * sizeof(Digest)) != 0))
    other = other->next;
  return other;
}

/// Reads a table's taps only while some filter agrees in all before it, so that a new one is not
/// read twice.
static PinfoldStatus look_up(PreparedFilter *wanted, PreparedFilter **equal, PinfoldError *why) {
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t known = 0; !status; known++) {
    const bool is_known = known == wanted->table_count;
    fork_safe_lock(&shared_lock);
    PreparedFilter *found = find(wanted, known);
    if (found && is_known)
      (*equal = found)->references++;
    fork_safe_unlock(&shared_lock);
    if (!found || is_known)
      break;
    status = spectra_table_digest_taps(&wanted->tables[known], &wanted->taps[known], why);
  }
  return status;
}

static PinfoldStatus make_spectra(PreparedFilter *prepared, Stage *stage,
                                  const SpectraRequest *request, PinfoldError *why) {
  for (uint32_t t = 0; t < prepared->table_count; t++) {
    prepared->taps[t] = (Digest){0, 0};
    prepared->tables[t].taps_read = &prepared->taps[t];
  }
  // The executor comes first, as it may refuse.
  PinfoldStatus status =
      stage ? prepared->executor->spectra_new(stage, request, &prepared->spectra, why) : PINFOLD_OK;
  if (!status && prepared->first_lane)
    status = head_spectra_new(prepared->tables, &prepared->head, why);
  return status ? status : standby_filter_complete(&prepared->standby, why);
}

/// Another thread may have made the same filter meanwhile: then that is returned.
static PreparedFilter *share(PreparedFilter *prepared) {
  // Each stream that reads spectra across the bus has to be admitted to it.
  if (prepared->spectra && prepared->spectra->has_spilled)
    return NULL;
  fork_safe_lock(&shared_lock);
  PreparedFilter *equal = find(prepared, prepared->table_count);
  if (equal) {
    equal->references++;
  } else {
    prepared->next = shared;
    shared = prepared;
  }
  fork_safe_unlock(&shared_lock);
  return equal;
}

PinfoldStatus prepared_complete(PreparedFilter **prepared, Stage *stage,
                                const PinfoldSettings *settings, const PreparedFilter *earlier,
                                bool would_free, PinfoldError *why) {
  PreparedFilter *own = *prepared;
  if (own->table_count == 0)
    return PINFOLD_OK;
  PreparedFilter *equal = NULL;
  PinfoldStatus status = look_up(own, &equal, why);
  if (!status && !equal) {
    const SpectraRequest request = {
        .tables = own->tables + own->first_lane,
        .rate = own->key.rate,
        .settings = settings,
        .outgoing = would_free ? earlier->spectra : NULL,
        .earlier = earlier && earlier->executor == own->executor ? earlier->spectra : NULL};
    status = make_spectra(own, stage, &request, why);
    equal = status ? NULL : share(own);
  }
  if (equal) {
    prepared_unref(own);
    *prepared = equal;
  }
  return status;
}

void prepared_unref(PreparedFilter *prepared) {
  if (!prepared)
    return;
  fork_safe_lock(&shared_lock);
  const bool was_last = --prepared->references == 0;
  PreparedFilter **link = &shared;
  while (was_last && *link && *link != prepared)
    link = &(*link)->next;
  if (was_last && *link)
    *link = prepared->next;
  fork_safe_unlock(&shared_lock);
  if (!was_last)
    return;
  if (prepared->spectra)
    prepared->executor->spectra_free(prepared->spectra);
  head_spectra_free(prepared->head);
  standby_filter_free(&prepared->standby);
  for (uint32_t t = 0; t < prepared->table_count; t++)
    spectra_table_free(&prepared->tables[t]);
  free(prepared);
}
