// SPDX-License-Identifier: ISC
#include "memo.h"

#include "base/quantity.h"
#include "box.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

/// As a URI, which is plain ASCII.
static void write_path(FILE *to, const char *key, const char *path) {
  if (*path != '/')
    return;
  fprintf(to, "%s file://", key);
  for (const unsigned char *byte = (const unsigned char *)path; *byte; byte++)
    fprintf(to, *byte > '~' || *byte <= ' ' || strchr("%\"\\<>&'", *byte) ? "%%%02X" : "%c", *byte);
  fputc('\n', to);
}

static Words file_key(unsigned layer, unsigned index) {
  return words("file:%u:%u", layer + 1, index + 1);
}

static void write_side(FILE *to, const PluginInfo *plugin, const Compare *compare) {
  fprintf(to, "side %c\n", compare->on_b ? 'A' : 'B');
  for (PortId id = 0; id < PORT_COUNT; id++) {
    const PortInfo port = port_info(id);
    Words value = words("%.9g", (double)compare->values[id]);
    *strchrnul(value.text, ',') = strchr(value.text, ',') ? '.' : '\0'; // The locale is the host's.
    if (compare_keeps(plugin, id) && compare->values[id] != port.initial)
      fprintf(to, "port:%s %s\n", port.symbol, value.text);
  }
  for (unsigned layer = 0; layer < LAYERS; layer++) {
    const LayerFiles *files = &compare->layers[layer];
    // A session's own copy may be gone by its next save.
    for (unsigned i = 0; i < PINFOLD_PLAYER_FILES; i++)
      write_path(to, file_key(layer, i).text, i == 0 ? layer_home(files) : files->files[i]);
  }
}

void memo_write(Model *model, const Compare *compare, const Exporter *exporter) {
  char *memo = NULL;
  size_t size = 0;
  FILE *to = open_memstream(&memo, &size);
  if (!to)
    return;
  fprintf(to, "export:rate %u\nexport:frames %u\nexport:format %d\nexport:mono %d\n",
          exporter->rate, exporter->spec.frames, (int)exporter->spec.format, exporter->spec.mono);
  write_path(to, "export:folder", exporter->folder);
  if (compare->filled)
    write_side(to, model->sound.plugin, compare);
  if (!fclose(to) && size < sizeof model->memo && strcmp(memo, model->memo) != 0) {
    memcpy(model->memo, memo, size + 1);
    model->link.set_memo(model->link.context, memo);
  }
  free(memo);
}

static void read_export(const char *key, const char *text, double number, Exporter *exporter) {
  if (!strcmp(key, "rate"))
    exporter->rate = (uint32_t)clamp(number, PINFOLD_MIN_RATE, PINFOLD_MAX_RATE);
  else if (!strcmp(key, "frames"))
    exporter->spec.frames = (uint32_t)clamp(number, 0, PINFOLD_MAX_TAPS);
  else if (!strcmp(key, "format"))
    exporter->spec.format = (SampleFormat)clamp(number, FORMAT_F32, FORMAT_S32);
  else if (!strcmp(key, "mono"))
    exporter->spec.mono = number > 0;
  else if (!strcmp(key, "folder") && !text_next_path(&text, exporter->folder, PATH_MAX))
    *exporter->folder = '\0';
}

static void read_side(const char *key, const char *text, double number, Compare *compare) {
  if (!strcmp(key, "side")) {
    compare->filled = true;
    compare->on_b = *text == 'A';
  }
  for (PortId id = 0; id < PORT_COUNT && ascii_starts(key, "port:"); id++)
    if (!strcmp(key + strlen("port:"), port_info(id).symbol))
      compare->values[id] = port_value(id, (float)clamp(number, -1e9, 1e9));
  for (unsigned layer = 0; layer < LAYERS; layer++) {
    for (unsigned i = 0; i < PINFOLD_PLAYER_FILES; i++) {
      char *path = compare->layers[layer].files[i];
      if (!strcmp(key, file_key(layer, i).text) && !text_next_path(&text, path, PATH_MAX))
        *path = '\0';
    }
  }
}

void memo_read(const Model *model, Compare *compare, Exporter *exporter) {
  history_clear(&compare->history);
  memset(compare, 0, sizeof *compare);
  for (PortId id = 0; id < PORT_COUNT; id++)
    compare->values[id] = port_info(id).initial;
  char memo[sizeof model->memo], *rest = memo;
  memcpy(memo, model->memo, sizeof memo);
  for (char *text; (text = strsep(&rest, "\r\n"));) {
    const char *key = strsep(&text, " "), *end = NULL;
    if (!text)
      continue;
    const double number = quantity_number(text, &end);
    if (ascii_starts(key, "export:"))
      read_export(key + strlen("export:"), text, number, exporter);
    else
      read_side(key, text, number, compare);
  }
}
