// SPDX-License-Identifier: ISC
#include "export_panel.h"

#include "common/port_settings.h"

#include "keys.h"
#include "memo.h"
#include "notices.h"
#include "widgets.h"

#include <string.h>

typedef enum { ROW_RATE, ROW_FRAMES, ROW_FORMAT, ROW_CHANNELS, ROW_COUNT } Row;

enum { MOST_CHOICES = 7 };

static const struct {
  const char *name, *label;
  struct {
    uint32_t value;
    const char *label;
  } choices[MOST_CHOICES]; ///< Up to the first without a label.
} rows[ROW_COUNT] = {
    {"export rate",
     "Rate",
     {{44100, "44.1 kHz"}, {48000, "48 kHz"}, {88200, "88.2 kHz"}, {96000, "96 kHz"}}},
    {"export frames",
     "Frames",
     {{256, "256"}, {512, "512"}, {1024, "1024"}, {2048, "2048"}, {4096, "4096"}, {0, "All"}}},
    {"export format",
     "Depth",
     {{FORMAT_S16, "16-bit"},
      {FORMAT_S24, "24-bit"},
      {FORMAT_S32, "32-bit"},
      {FORMAT_F32, "Float"}}},
    {"export channels", "Channels", {{1, "Mono"}, {0, "All"}}},
};

static uint32_t value_of(const Exporter *exporter, Row row) {
  const ExportSpec *spec = &exporter->spec;
  return (uint32_t[]){exporter->rate, spec->frames, spec->format, spec->mono}[row];
}

static void changed(View *view) {
  if (!view->exporter.task)
    view->exporter.state = EXPORT_IDLE;
  memo_write(&view->model, &view->compare, &view->exporter);
}

static void set_value(View *view, Row row, uint32_t value) {
  Exporter *exporter = &view->exporter;
  if (row == ROW_RATE)
    exporter->rate = value;
  else if (row == ROW_FRAMES)
    exporter->spec.frames = value;
  else if (row == ROW_FORMAT)
    exporter->spec.format = (SampleFormat)value;
  else
    exporter->spec.mono = value;
  changed(view);
}

static void choose(View *view, const Spot *spot) {
  Row row = 0;
  while (row < ROW_COUNT - 1 && rows[row].name != spot->name)
    row++;
  set_value(view, row, (uint32_t)spot->id);
}

static Words number_text(const Exporter *exporter, Row row) {
  const uint32_t value = value_of(exporter, row);
  return value ? words("%u%s", value, row == ROW_RATE ? " Hz" : "") : words("All");
}

static void enter_number(View *view, const Spot *spot, const Event *event) {
  (void)event;
  keys_start_typing(view, spot, number_text(&view->exporter, (Row)spot->id).text);
}

static bool take_number(View *view, const Spot *spot, const char *text) {
  const bool is_rate = spot->id == ROW_RATE;
  double value = 0;
  if (!is_rate && strstr(text, "s") && text_to_quantity(text, "ms", &value))
    value *= view->exporter.rate / 1000.0;
  else if (!ascii_equal(text, "all") && !text_to_quantity(text, is_rate ? "Hz" : "", &value))
    return false;
  value = round(value * (is_rate && value < 1000 ? 1000 : 1));
  if (value < (is_rate ? PINFOLD_MIN_RATE : 0) ||
      value > (is_rate ? PINFOLD_MAX_RATE : PINFOLD_MAX_TAPS))
    return false;
  set_value(view, (Row)spot->id, (uint32_t)value);
  return true;
}

static void enter_path(View *view, const Spot *spot, const Event *event) {
  (void)event;
  char path[PATH_MAX];
  exporter_path(&view->exporter, &view->model, path);
  keys_start_typing(view, spot, path);
}

static bool take_path(View *view, const Spot *spot, const char *text) {
  (void)spot;
  char path[PATH_MAX];
  exporter_path(&view->exporter, &view->model, path);
  if (strcmp(path, text) != 0) {
    snprintf(view->exporter.path, PATH_MAX, "%s", text);
    changed(view);
  }
  return true;
}

static void save(View *view, const Spot *spot) {
  (void)spot;
  exporter_save(&view->exporter, &view->model);
}

static void leave(View *view, const Spot *spot) {
  (void)spot;
  view->exporter.open = false;
}

static void ignore(View *view, const Spot *spot) {
  (void)view, (void)spot;
}

static const Gesture choosing = {POINTER_HAND, .click = choose};
static const Gesture numbering = {POINTER_TEXT, .press = enter_number, .take_text = take_number};
static const Gesture naming = {POINTER_TEXT, .press = enter_path, .take_text = take_path};
// The second half of a double click must not answer the question that the first has raised.
static const Gesture saving = {POINTER_HAND, .click = save, .double_click = ignore};
static const Gesture leaving = {POINTER_HAND, .click = leave};

static void paint_field(View *view, Spot spot, const char *text, const char *hint) {
  const bool hot = view_spot(view, spot, view->controls.typing.gesture ? NULL : hint);
  if (keys_paint_field(view, &spot))
    return;
  paint_box(&view->painter, spot.box, 4, COLOUR_WELL);
  paint_outline(&view->painter, spot.box, 4, hot ? COLOUR_FAINT : COLOUR_LIT);
  paint_name(&view->painter, box_inset(spot.box, 8, 0), FONT_BODY, COLOUR_TEXT, text);
}

static Box paint_label(View *view, Box *from, double pitch, const char *label) {
  Box row = box_centred(cut_top(from, pitch), from->w, fmin(pitch - 2, 24));
  paint_text(&view->painter, cut_left(&row, 72), FONT_SMALL, ALIGN_LEFT, COLOUR_MUTED, label);
  return row;
}

static void paint_row(View *view, Box box, Row row) {
  const Exporter *exporter = &view->exporter;
  for (int i = 0; rows[row].choices[i].label; i++) {
    const uint32_t value = rows[row].choices[i].value;
    button_paint(view, (Spot){rows[row].name, &choosing, (int)value, cut_left(&box, 64)},
                 rows[row].choices[i].label, value == value_of(exporter, row), NULL);
    cut_left(&box, 4);
  }
  cut_left(&box, 8);
  if (row <= ROW_FRAMES)
    paint_field(view, (Spot){"export number", &numbering, (int)row, cut_left(&box, 88)},
                number_text(exporter, row).text,
                row == ROW_RATE ? "Type any rate"
                                : "Type any number of frames, or a time such as 200 ms");
  if (row == ROW_FRAMES && exporter->spec.frames)
    paint_text(&view->painter, box_inset(box, 10, 0), FONT_SMALL, ALIGN_LEFT, COLOUR_FAINT,
               text_from_quantity(1000.0 * exporter->spec.frames / exporter->rate, "ms").text);
}

static Colour describe(const View *view, char *text, size_t size) {
  const Exporter *exporter = &view->exporter;
  const ExportResult *result = &exporter->result;
  const bool lost = result->lost_share > 0.01F, lowered = result->turned_down_db >= 0.05F;
  float dry = 0, wet = 0;
  port_mix(view->model.values, &dry, &wet);
  switch (exporter->state) {
  case EXPORT_SAVED:
    snprintf(
        text, size, "Saved %u frames in %u channel%s.%s%s", result->frames, result->channels,
        result->channels == 1 ? "" : "s",
        lowered ? words(" It is %.1f dB quieter, so that it does not clip.", result->turned_down_db)
                      .text
                : "",
        lost ? words(" The cut took %.0f %% of its energy.", 100 * result->lost_share).text : "");
    return lost || lowered ? COLOUR_HANDLE : COLOUR_ACCENT;
  case EXPORT_TAKEN:
    snprintf(text, size, "There is a file of that name already.");
    return COLOUR_HANDLE;
  case EXPORT_FAILED:
    snprintf(text, size, "%s", notice_without_folder(exporter->error.message));
    return COLOUR_ALARM;
  default:
    snprintf(text, size, "%s",
             exporter->task ? "Saving…"
             : dry > 0
                 ? "The file has the layers, the shaping, the equaliser and the dry signal in it."
                 : "The file has the layers, the shaping and the equaliser in it.");
    return COLOUR_MUTED;
  }
}

void export_panel_paint(View *view, Box box) {
  const Exporter *exporter = &view->exporter;
  Box heading;
  Box rest = panel_paint(view, box, "Export what sounds", &heading);
  const double pitch = fmin(floor((rest.h - 36) / (ROW_COUNT + 1)), 36);
  for (Row row = 0; row < ROW_COUNT; row++)
    if (row != ROW_CHANNELS || view->model.sound.plugin->outputs > 1)
      paint_row(view, paint_label(view, &rest, pitch, rows[row].label), row);
  char text[PATH_MAX];
  exporter_path(exporter, &view->model, text);
  paint_field(view, (Spot){"export path", &naming, 0, paint_label(view, &rest, pitch, "File")},
              text, "Type a name, or a path from / or ~");
  cut_top(&rest, 6);
  cut_left(&rest, 72);
  Box button = cut_left(&rest, 88);
  const bool can = view->picture.loaded;
  if (can)
    button_paint(view, (Spot){"save", &saving, 0, cut_top(&button, 28)},
                 exporter->state == EXPORT_TAKEN ? "Replace it" : "Save", true, NULL);
  const Colour colour = describe(view, text, sizeof text);
  paint_paragraph(&view->painter, box_inset(rest, 12, 5), FONT_BODY, colour,
                  can ? text : "Load an impulse response first.");
  icon_button_paint(view, (Spot){"close export", &leaving, 0, cut_right(&heading, 22)}, ICON_CLOSE,
                    "Close (Escape)");
}
