// SPDX-License-Identifier: ISC
#include "stream/standby.h"

#include "base/error.h"
#include "base/samples.h"

#define MOST_LOAD 0.1

struct Standby {
  const StandbyFilter *filter;
  CpuHead *heads[STANDBY_PARTS];
  float *out[]; ///< A block for each output.
};

static PinfoldStatus add_part(StandbyFilter *standby, const PinfoldFilter *filter,
                              const PinfoldLevel *level, uint32_t latency, PinfoldError *why) {
  return spectra_table_init(&standby->tables[standby->part_count++], filter, level, latency, why);
}

PinfoldStatus standby_filter_begin(StandbyFilter *standby, const PinfoldFilter *filter,
                                   const Choice *choice, const SpectraTable *tables,
                                   uint32_t table_count, PinfoldError *why) {
  const PinfoldPlan *plan = &choice->plan;
  PinfoldLevel level = {
      .executor = PINFOLD_BACKEND_CPU, .in_call = true, .partition = plan->levels[0].partition};
  uint32_t end = 0;
  uint32_t first_lane_at = UINT32_MAX;
  for (uint32_t t = 0; t < table_count; t++) {
    const PinfoldLevel *covered = &tables[t].level;
    if (covered->partition == level.partition)
      end = covered->offset + covered->partitions * covered->partition;
    if (!covered->in_call)
      first_lane_at = MIN(first_lane_at, covered->offset);
  }
  const uint32_t least = plan->latency / level.partition + 1;
  level.partitions = (uint32_t)MIN(divide_up(end, level.partition), least + GPU_MOST_PARTITIONS);
  while (level.partitions >= least && plan_cpu_load(&choice->request, &level) > MOST_LOAD)
    level.partitions--;
  if (level.partitions < least)
    return PINFOLD_OK;

  const uint32_t reach = level.partitions * level.partition;
  standby->covered_lanes = first_lane_at < MIN(reach, end);
  standby->is_exact = !standby->covered_lanes || reach == end;
  if (!tables->rows)
    return add_part(standby, filter, &level, plan->latency, why);
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t t = 0; !status && t < tables->level.in_call + standby->covered_lanes; t++) {
    level.offset = tables[t].level.offset;
    level.partitions =
        (uint32_t)MIN(tables[t].level.partitions, divide_up(reach - level.offset, level.partition));
    status = add_part(standby, filter, &level, plan->latency, why);
  }
  return status;
}

PinfoldStatus standby_filter_complete(StandbyFilter *standby, PinfoldError *why) {
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t p = 0; !status && p < standby->part_count; p++)
    status = head_spectra_new(&standby->tables[p], &standby->spectra[p], why);
  return status;
}

void standby_filter_free(StandbyFilter *standby) {
  for (uint32_t p = 0; p < standby->part_count; p++) {
    head_spectra_free(standby->spectra[p]);
    spectra_table_free(&standby->tables[p]);
  }
}

PinfoldStatus standby_new(const StandbyFilter *filter, const History *history, uint32_t outputs,
                          Standby **standby, PinfoldError *why) {
  const size_t frames = filter->tables[0].level.partition;
  Standby *made = *standby = calloc(1, sizeof *made + outputs * sizeof(float *));
  if (!made)
    return FAIL_NO_MEMORY(why);
  made->filter = filter;
  if (!(made->out[0] = samples_new(outputs * frames)))
    return FAIL_NO_MEMORY(why);
  for (uint32_t c = 1; c < outputs; c++)
    made->out[c] = made->out[c - 1] + frames;
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t p = 0; !status && p < filter->part_count; p++)
    status = cpu_head_new(filter->spectra[p], history, &made->heads[p], why);
  return status;
}

void standby_free(Standby *standby) {
  if (!standby)
    return;
  for (uint32_t p = 0; p < STANDBY_PARTS; p++)
    cpu_head_free(standby->heads[p]);
  free(standby->out[0]);
  free(standby);
}

void standby_clear(Standby *standby) {
  for (uint32_t p = 0; p < standby->filter->part_count; p++)
    cpu_head_clear(standby->heads[p]);
}

void standby_add(Standby *standby, uint32_t part, const Transition *transition, uint64_t frame,
                 uint32_t frames, float *const *out) {
  const SpectraTable *table = &standby->filter->tables[part];
  if (transition)
    cpu_head_select(standby->heads[part], transition);
  cpu_head_process(standby->heads[part], frame - table->level.offset, frames, standby->out);
  for (uint32_t c = 0; c < table->output_count; c++)
    samples_add(out[table->outputs[c]], standby->out[table->outputs[c]], frames);
}
