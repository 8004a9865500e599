// SPDX-License-Identifier: ISC
#include "meters.h"

#include "common/ports.h"
#include "text.h"

#define FALL_DB_PER_SECOND 30.0
#define HOLD_SECONDS 1.0

void meters_init(Meters *meters) {
  meters->in = meters->out = (Meter){LEVEL_OFF_DB, LEVEL_OFF_DB, 0};
}

static bool follow(Meter *meter, double level_db, double now, double seconds) {
  const Meter before = *meter;
  meter->shown_db = fmax(level_db, meter->shown_db - FALL_DB_PER_SECOND * seconds);
  if (level_db >= meter->held_db || now >= meter->held_until) {
    meter->held_db = level_db;
    meter->held_until = now + HOLD_SECONDS;
  }
  return meter->shown_db != before.shown_db || meter->held_db != before.held_db;
}

static bool follow_load(Meters *meters, const float *values, double now) {
  const CallLoad before = meters->shown;
  meters->worst.call_us = fmax(meters->worst.call_us, roundf(values[PORT_CALL_TIME]));
  meters->worst.load_percent = fmax(meters->worst.load_percent, roundf(values[PORT_LOAD]));
  if (now >= meters->load_due) {
    meters->shown = meters->worst;
    meters->worst = (CallLoad){0};
    meters->load_due = now + 0.5;
  }
  return meters->shown.call_us != before.call_us ||
         meters->shown.load_percent != before.load_percent;
}

bool meters_follow(Meters *meters, const float *values, double now, double seconds) {
  const bool in = follow(&meters->in, values[PORT_LEVEL_IN], now, seconds);
  const bool out = follow(&meters->out, values[PORT_LEVEL_OUT], now, seconds);
  return follow_load(meters, values, now) || in || out;
}

static void paint_meter(Painter *painter, Box row, const char *label, const Meter *meter,
                        bool clipped) {
  enum { CELLS = 22, DB_PER_CELL = 3 };
  paint_text(painter, cut_left(&row, 26), FONT_TINY, ALIGN_LEFT, COLOUR_FAINT, label);
  const bool silent = meter->held_db <= LEVEL_OFF_DB;
  const Words reading = clipped ? words("Clip")
                        : silent
                            ? words("−∞ dB")
                            : words("%s dB", text_from_quantity(round(meter->held_db), "").text);
  paint_text(painter, cut_right(&row, 42), FONT_TINY, ALIGN_RIGHT,
             clipped  ? COLOUR_ALARM
             : silent ? COLOUR_FAINT
                      : COLOUR_MUTED,
             reading.text);
  const double pitch = floor(row.w / CELLS * painter->scale) / painter->scale;
  for (int cell = 0; cell < CELLS; cell++) {
    const double from = (double)LEVEL_OFF_DB + cell * DB_PER_CELL;
    const Box box = {paint_snap(painter, row.x) + cell * pitch, row.y + 4, pitch - 1, row.h - 8};
    const Colour colour = from >= 0 ? COLOUR_ALARM : from >= -6 ? COLOUR_HANDLE : COLOUR_ACCENT;
    paint_box(painter, box, 0, COLOUR_RAISED);
    paint_box(painter, box, 0,
              faded(colour, from >= 0 && clipped ? 1 : (meter->shown_db - from) / 1.5));
  }
}

void meters_paint(const Meters *meters, Painter *painter, const float *values) {
  paint_box(painter, meters->box, 0, COLOUR_BACKDROP);
  Box rows = box_centred(meters->box, meters->box.w, 30);
  paint_meter(painter, cut_top(&rows, 15), "In", &meters->in, false);
  paint_meter(painter, rows, "Out", &meters->out, values[PORT_CLIPPING] > 0);
}
