// SPDX-License-Identifier: ISC
// Copies of a player's state, for those who show or save it.
#include "player/player.h"

#include "base/error.h"

#include <string.h>

typedef struct {
  PinfoldReport report; ///< First, so that the two share an address.
  PinfoldLayerReport layers[PINFOLD_LAYERS];
  Stash stash;
} OwnedReport;

/// Where the loader found the source's file with that index.
static const PinfoldIrFile *found_file(const Reading *reading, size_t index) {
  const PinfoldIr *ir = reading->ir;
  for (size_t i = 0; i < ir->file_count; i++)
    if (strcmp(ir->files[i].name, reading->source->options.files[index]) == 0)
      return &ir->files[i];
  // A name with $samplerate$ in it.
  return &ir->files[index < ir->file_count ? index : 0];
}

static void describe_read_files(const Reading *reading, PinfoldLayerReport *report, Stash *stash) {
  const char **files = stash_take(stash, report->file_count, sizeof *files);
  size_t named = 0;
  for (size_t i = 0; files && i < report->file_count; i++) {
    const PinfoldIrFile *found = found_file(reading, i);
    files[i] = stash_text(stash, found->path);
    named += found == &reading->ir->files[named];
  }
  report->files = files;
  report->linked_count = reading->ir->file_count - named;
  report->linked = stash_files(stash, reading->ir->files + named, report->linked_count);
}

static PinfoldLayerReport describe_layer(const PlayedLayer *played, const Source *named,
                                         Stash *stash) {
  const PinfoldIr *ir = played->reading.ir;
  PinfoldLayerReport report = {.file_count = named->options.file_count,
                               .status = played->status,
                               .error = stash_text(stash, played->error.message),
                               .sounding = ir != NULL,
                               .own_inputs = ir ? ir->own_inputs : 0,
                               .own_outputs = ir ? ir->own_outputs : 0};
  if (ir && named == played->reading.source) {
    describe_read_files(&played->reading, &report, stash);
  } else {
    report.files = stash_texts(stash, named->options.files, report.file_count);
    report.linked_count = named->options.moved_count;
    report.linked = stash_files(stash, named->options.moved, report.linked_count);
  }
  report.origin = stash_text(stash, named->origin);
  if (!stash->failed && !*report.origin && report.file_count)
    report.origin = report.files[0];
  return report;
}

static void collect_warnings(const Played *played, PinfoldReport *report, Stash *stash) {
  size_t count = 0;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    count += played->layers[l].reading.ir ? played->layers[l].reading.ir->warning_count : 0;
  const char **warnings = stash_take(stash, count, sizeof *warnings);
  for (uint32_t l = 0; warnings && l < PINFOLD_LAYERS; l++) {
    const PinfoldIr *ir = played->layers[l].reading.ir;
    for (size_t i = 0; ir && i < ir->warning_count; i++)
      warnings[report->warning_count++] = stash_text(stash, ir->warnings[i]);
  }
  report->warnings = warnings;
}

static PinfoldReport *make_report(const PinfoldPlayer *player) {
  const Played *played = &player->played;
  Stash stash = {0};
  OwnedReport *owned = stash_take(&stash, 1, sizeof *owned);
  if (!owned)
    return NULL;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    owned->layers[l] = describe_layer(&played->layers[l], player->wanted.layers[l].source, &stash);
  const PinfoldLayerReport *first = owned->layers;
  owned->report = (PinfoldReport){.serial = played->serial,
                                  .files = first->files,
                                  .file_count = first->file_count,
                                  .linked = first->linked,
                                  .linked_count = first->linked_count,
                                  .origin = first->origin,
                                  .status = played->status,
                                  .error = stash_text(&stash, played->error.message),
                                  .sounding = played->present != 0,
                                  .plan = played->plan};
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    owned->report.layers[l] = &owned->layers[l];
  collect_warnings(played, &owned->report, &stash);
  owned->stash = stash;
  if (!stash.failed)
    return &owned->report;
  stash_free(stash);
  return NULL;
}

PinfoldStatus pinfold_player_report(PinfoldPlayer *player, PinfoldReport **report,
                                    PinfoldError *why) {
  pthread_mutex_lock(&player->lock);
  *report = player_absorb(player) ? make_report(player) : NULL;
  pthread_mutex_unlock(&player->lock);
  return *report ? PINFOLD_OK : FAIL_NO_MEMORY(why);
}

void pinfold_report_free(PinfoldReport *report) {
  if (report)
    stash_free(((OwnedReport *)report)->stash);
}

const PinfoldReport *player_publish(PinfoldPlayer *player) {
  pthread_mutex_lock(&player->lock);
  player->played.serial++;
  PinfoldReport *report = make_report(player);
  pthread_mutex_unlock(&player->lock);
  if (report) {
    PinfoldReport **slot = &player->reports[player->report_box.writing];
    pinfold_report_free(*slot);
    *slot = report;
    mailbox_send(&player->report_box);
  }
  return report;
}

static void warn(PinfoldPlayer *player, PinfoldNews news, const PinfoldReport *report) {
  const PinfoldPlayerSetup *setup = &player->setup;
  Played *played = &player->played;
  if (news == PINFOLD_NEWS_FAILED)
    setup->warn(setup->context, report->error);
  for (size_t i = 0; news == PINFOLD_NEWS_LOADED && i < report->warning_count; i++)
    setup->warn(setup->context, report->warnings[i]);
  if (report->sounding && played->health != played->health_told) {
    setup->warn(setup->context, report->plan.reason);
    played->health_told = played->health;
  }
}

void player_announce(PinfoldPlayer *player, PinfoldNews news) {
  const PinfoldReport *report = player_publish(player);
  if (report && player->setup.warn)
    warn(player, news, report);
  if (report && player->setup.tell)
    player->setup.tell(player->setup.context, news, report);
}
