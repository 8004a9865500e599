// SPDX-License-Identifier: ISC
// The parent's part of a row: the processes beside it, and the verdict on its output.
#include "row/row.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/numbers.h"
#include "child.h"
#include "machine.h"

#include <math.h>

#define HOG_KERNEL_NS (10 * NS_PER_MS)
#define STALL_EVERY_NS (500 * NS_PER_MS)

// The driver gives each process the GPU for about this long in turn. So one process cannot stall
// another for longer, and a stall is made by several that all ask at the same moment.
#define TIME_SLICE_MS 2
enum { MOST_RIVALS = 32 };

static PinfoldStatus rival(const void *task, void *result, PinfoldError *why) {
  (void)result;
  const RowSpec *spec = task;
  const struct GpuProbes *probes = machine_probes(why);
  if (!probes)
    return PINFOLD_UNAVAILABLE;
  const uint64_t busy_ns = spec->hog ? HOG_KERNEL_NS : TIME_SLICE_MS * NS_PER_MS;
  for (;;) {
    const PinfoldStatus status = probes->occupy(spec->settings.device, busy_ns, why);
    if (status)
      return status;
    child_progress();
    if (!spec->hog)
      clock_nap(STALL_EVERY_NS - clock_now() % STALL_EVERY_NS);
  }
}

static PinfoldStatus measure_beside_rivals(Row *row) {
  const RowSpec *spec = &row->spec;
  const size_t wanted = spec->hog ? 1 : (size_t)ceil(spec->stall_ms / TIME_SLICE_MS);
  Child rivals[MOST_RIVALS];
  size_t count = 0;
  PinfoldStatus status = PINFOLD_OK;
  while (!status && count < MIN(wanted, MOST_RIVALS))
    status = child_start(&rivals[count++], rival, spec, &row->why);
  for (size_t i = 0; !status && i < count; i++)
    child_await_progress(&rivals[i]);
  if (!status)
    status = child_run(row_measure, spec, &row->result, sizeof row->result, &row->why);
  for (size_t i = 0; i < count; i++) {
    const PinfoldStatus stopped = child_stop(&rivals[i], status ? NULL : &row->why);
    status = status ? status : stopped;
  }
  return status;
}

static PinfoldStatus judge(const RowSpec *spec, const RowFigures *figures, PinfoldError *why) {
  const double limit_db = row_error_limit_db(spec);
  if (!(figures->checked_samples > 0))
    return FAIL(why, PINFOLD_BUSY, "every call missed, so no output could be checked");
  if (figures->wrong_samples > 0 || figures->error_db > limit_db)
    return FAIL(why, PINFOLD_DEVICE_FAILED,
                "wrong output: %.0f of %.0f samples are off, and the error is %.0f dB (limit %.0f)",
                figures->wrong_samples, figures->checked_samples, figures->error_db, limit_db);
  return PINFOLD_OK;
}

void row_run(Row *row) {
  row->result.figures = figures_unknown();
  row->failed = measure_beside_rivals(row);
  if (!row->failed)
    row->failed = judge(&row->spec, &row->result.figures, &row->why);
}
