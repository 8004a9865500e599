// SPDX-License-Identifier: ISC
#include "panels.h"

#include "knobs.h"
#include "tone_handles.h"
#include "widgets.h"

typedef struct {
  PortId id;
  const char *label;
} Knob;

typedef struct {
  const char *title;
  Knob knobs[7]; ///< Up to the first without a label.
  void (*paint_heading)(View *view, Box heading);
} Group;

static void choose_band(View *view, const Spot *spot, const Event *event) {
  (void)event;
  view->band = (unsigned)spot->id;
}

static void paint_note(View *view, Box heading) {
  chooser_paint(view, &heading, PORT_PREDELAY_NOTE, "Predelay sync");
}

static void paint_switches(View *view, Box heading) {
  const PortId ids[] = {PORT_TRIM, PORT_ONSET, PORT_REVERSE};
  double width = -5;
  for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
    width += button_width(view, port_info(ids[i]).name) + 5;
  Box row = cut_right(&heading, width);
  for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
    switch_paint(view, &row, ids[i]);
}

static void paint_bands(View *view, Box heading) {
  static const Gesture choosing = {POINTER_HAND, .press = choose_band};
  Box row = cut_right(&heading, 26 * PINFOLD_BANDS);
  for (unsigned band = 0; band < PINFOLD_BANDS; band++) {
    cut_left(&row, 3);
    const Box box = box_inset(cut_left(&row, 23), 0, 1);
    toggle_paint(view, (Spot){"band", &choosing, (int)band, box}, band_sign(band), COLOUR_HANDLE,
                 band == view->band, band_name(band));
    if (view->model.values[PORT_OF_BAND(band, PINFOLD_BAND_GAIN)] != 0)
      paint_box(&view->painter, (Box){box.x + 6, box.y + box.h + 1, box.w - 12, 2}, 1,
                COLOUR_HANDLE);
  }
}

static int count_knobs(const Group *group) {
  int count = 0;
  while (group->knobs[count].label)
    count++;
  return count;
}

void knob_panels_paint(View *view, Box box) {
  const bool has_sides = view->model.sound.plugin->outputs == 2;
  const Group groups[] = {
      {"Reverb",
       {{PORT_PREDELAY, "Predelay"},
        {PORT_REVERB_TIME, "Time"},
        {PORT_REVERB_LOWS, "Low time"},
        {PORT_REVERB_HIGHS, "High time"}},
       paint_note},
      {"Shape",
       {{PORT_START, "Start"},
        {PORT_LENGTH, "Length"},
        {PORT_FADE_IN, "Fade in"},
        {PORT_FADE_OUT, "Fade out"},
        {PORT_DECAY, "Decay"},
        {PORT_STRETCH, "Stretch"}},
       paint_switches},
      {"Tone",
       {{PORT_LOW_CUT, "Low cut"},
        {PORT_HIGH_CUT, "High cut"},
        {PORT_WIDTH, has_sides ? "Width" : NULL}},
       NULL},
      {"EQ",
       {{PORT_OF_BAND(view->band, PINFOLD_BAND_HZ), "Frequency"},
        {PORT_OF_BAND(view->band, PINFOLD_BAND_GAIN), "Gain"},
        {PORT_OF_BAND(view->band, PINFOLD_BAND_Q), "Q"}},
       paint_bands},
  };
  enum { GROUPS = sizeof groups / sizeof *groups };
  int knobs = 0;
  for (int g = 0; g < GROUPS; g++)
    knobs += count_knobs(&groups[g]);
  const double pitch = (box.w - (GROUPS - 1) * GAP - GROUPS * 12) / knobs;
  for (const Group *group = groups; group < groups + GROUPS; group++) {
    const Box panel = cut_left(&box, pitch * count_knobs(group) + 12);
    cut_left(&box, GAP);
    Box heading;
    Box row = box_inset(panel_paint(view, panel, group->title, &heading), -6, 0);
    if (group->paint_heading)
      group->paint_heading(view, heading);
    for (const Knob *knob = group->knobs; knob->label; knob++)
      knob_paint(view, cut_left(&row, pitch), knob->id, knob->label, 19);
  }
}

void mix_panel_paint(View *view, Box box) {
  static const Knob levels[] = {{PORT_GAIN, "Gain"}, {PORT_DRY, "Dry"}, {PORT_WET, "Wet"}};
  Box heading;
  Box row = box_inset(panel_paint(view, box, "Mix", &heading), -6, 0);
  knob_paint(view, cut_left(&row, round(0.36 * row.w)), PORT_MIX, "Dry / wet", 33);
  cut_top(&row, row.h - 86);
  const double pitch = row.w / 3;
  for (size_t i = 0; i < sizeof levels / sizeof *levels; i++)
    knob_paint(view, cut_left(&row, pitch), levels[i].id, levels[i].label, 19);
  chooser_paint(view, &heading, PORT_NORMALISE, "Normalise");
}
