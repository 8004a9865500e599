// SPDX-License-Identifier: ISC
#include "table.h"

#include "base/numbers.h"

#include <math.h>

typedef struct {
  const char *title;
  size_t figure;
  double unit;
  int width;
  bool brief, whole;
} Column;

#define FIGURE(field) (offsetof(RowFigures, field) / sizeof(double))

static const Column columns[] = {
    {"p50 us", FIGURE(p50_us), 1, 6, true, false},
    {"p99", FIGURE(p99_us), 1, 6, true, false},
    {"p99.9", FIGURE(p999_us), 1, 6, false, false},
    {"worst", FIGURE(worst_us), 1, 6, true, false},
    {"miss", FIGURE(misses), 1, 4, true, true},
    {"over", FIGURE(overruns), 1, 4, true, true},
    {"stand-in", FIGURE(stand_ins), 1, 8, false, true},
    {"late", FIGURE(late_wakeups), 1, 4, false, true},
    {"CPU %", FIGURE(cpu_percent), 1, 6, true, false},
    {"host MB", FIGURE(host_bytes), BYTES_PER_MB, 7, false, true},
    {"GPU MB", FIGURE(device_bytes), BYTES_PER_MB, 6, false, true},
    {"B/tap", FIGURE(bytes_per_tap), 1, 5, false, false},
    {"load ms", FIGURE(load_ms), 1, 7, false, true},
    {"err dB", FIGURE(error_db), 1, 6, true, true},
};

int table_decimals(double value) {
  const double size = fabs(value);
  if (size >= 99.95 || size == trunc(size))
    return 0;
  return size >= 9.995 ? 1 : size >= 0.1 ? 2 : 3;
}

void table_header(FILE *to, bool brief) {
  fprintf(to, "%-8s %-9s ", "back end", "timing");
  if (!brief)
    fprintf(to, "%7s %5s %4s ", "matrix", "IR s", "inst");
  fprintf(to, "%5s", "block");
  if (brief)
    fprintf(to, " %9s", "period us");
  for (size_t c = 0; c < COUNT_OF(columns); c++)
    if (!brief || columns[c].brief)
      fprintf(to, " %*s", columns[c].width, columns[c].title);
  fputc('\n', to);
}

static void put_number(FILE *to, int width, double value, bool whole) {
  if (isnan(value))
    fprintf(to, " %*s", width, "-");
  else
    fprintf(to, " %*.*f", width, whole ? 0 : table_decimals(value), value);
}

static void put_conditions(FILE *to, const Row *row) {
  const RowSpec *spec = &row->spec;
  const RowFigures *figures = &row->result.figures;
  if (spec->kind < ROW_FLOOR && !spec->settings.backend && row->result.plan.backend)
    fprintf(to, "  on %s", pinfold_backend_name(row->result.plan.backend));
  if (row_has_plugins(spec))
    fprintf(to, "  via %s", record_via_name(spec->kind));
  if (spec->sets)
    fprintf(to, "  %u sets, %.0f changes a second", spec->sets,
            (double)BENCH_RATE / spec->move_frames);
  if (row_wants_compact(spec))
    fputs("  compact", to);
  if (spec->signal != SIGNAL_NOISE)
    fprintf(to, "  %s", record_signal_name(spec->signal));
  if (spec->free_running && isfinite(figures->speed))
    fprintf(to, "  free: %.*fx real time", table_decimals(figures->speed), figures->speed);
  if (figures->latency > 0)
    fprintf(to, "  latency %.0f", figures->latency);
  if (spec->settings.slack_ms > 0)
    fprintf(to, "  slack %g ms", (double)spec->settings.slack_ms);
  if (spec->hog)
    fputs("  beside a hog", to);
  if (spec->stall_ms > 0)
    fprintf(to, "  stalls of %g ms", spec->stall_ms);
  if (isfinite(figures->visits))
    fprintf(to, "  %.0f instances came and went, and missed %.0f", figures->visits,
            figures->visitor_misses);
  if (isfinite(figures->swaps))
    fprintf(to, "  %.0f swaps", figures->swaps);
}

static void put_ratios(FILE *to, const RowSpec *spec, const Ratios *ratios) {
  if (isfinite(ratios->p50_to_floor))
    fprintf(to, "  %.2fx floor", ratios->p50_to_floor);
  if (isfinite(ratios->p50_to_memcpy) && row_is_like_memcpy(spec))
    fprintf(to, "  %.2fx memcpy", ratios->p50_to_memcpy);
  if (isfinite(ratios->cpu_to_zita))
    fprintf(to, "  %.*fx zita's CPU", table_decimals(ratios->cpu_to_zita), ratios->cpu_to_zita);
}

void table_row(FILE *to, const Row *row, const Ratios *ratios, bool brief) {
  const RowSpec *spec = &row->spec;
  const PinfoldTiming timing =
      row->result.plan.timing ? row->result.plan.timing : spec->settings.timing;
  fprintf(to, "%-8s %-9s ", record_row_name(&row->spec),
          spec->kind >= ROW_FLOOR ? "-" : pinfold_timing_name(timing));
  if (!brief) {
    char matrix[24];
    snprintf(matrix, sizeof matrix, "%ux%u", spec->inputs, spec->outputs);
    fprintf(to, "%7s", matrix);
    put_number(to, 5, spec->kind == ROW_FLOOR ? NAN : spec->ir_seconds, false);
    fprintf(to, " %4u ", spec->instances);
  }
  fprintf(to, "%5u", spec->settings.block);
  if (brief)
    put_number(to, 9, row_period_us(spec), true);
  for (const Column *column = columns; column < columns + COUNT_OF(columns); column++)
    if (!brief || column->brief)
      put_number(to, column->width,
                 figure_value(&row->result.figures, column->figure) / column->unit, column->whole);
  if (!brief) {
    put_conditions(to, row);
    put_ratios(to, spec, ratios);
  }
  if (brief && row->result.figures.stand_ins > 0)
    fprintf(to, "\n  %.0f stand-ins", row->result.figures.stand_ins);
  if (brief && row->result.figures.late_wakeups > 0)
    fprintf(to, "\n  %.0f ended late, as the system woke them late",
            row->result.figures.late_wakeups);
  fputc('\n', to);
}

void table_plan(FILE *to, const PinfoldPlan *plan) {
  if (!plan->level_count)
    return;
  fputs("  plan:", to);
  for (const PinfoldLevel *level = plan->levels; level < plan->levels + plan->level_count; level++)
    fprintf(to, " %u of %u on %s%s", level->partitions, level->partition,
            pinfold_backend_name(level->executor),
            level + 1 < plan->levels + plan->level_count ? "," : "\n");
}
