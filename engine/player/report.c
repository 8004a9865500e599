// SPDX-License-Identifier: ISC
// Copies of a player's state, for those who show or save it.
#include "player/player.h"

#include "core/error.h"

#include <string.h>

typedef struct {
  PinfoldReport report; ///< First, so that the two share an address.
  Arena arena;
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

static void describe_read_files(const Reading *reading, PinfoldReport *report, Arena *arena) {
  const char **files = arena_take(arena, report->file_count, sizeof *files);
  size_t named = 0;
  for (size_t i = 0; files && i < report->file_count; i++) {
    const PinfoldIrFile *found = found_file(reading, i);
    files[i] = arena_text(arena, found->path);
    named += found == &reading->ir->files[named];
  }
  report->files = files;
  report->linked_count = reading->ir->file_count - named;
  report->linked = arena_files(arena, reading->ir->files + named, report->linked_count);
}

static PinfoldReport *make_report(const PinfoldPlayer *player) {
  const Played *played = &player->played;
  const PinfoldIr *ir = played->reading.ir;
  const Source *named = player->wanted.source;
  Arena arena = {0};
  PinfoldReport report = {.serial = played->serial,
                          .file_count = named->options.file_count,
                          .status = played->status,
                          .error = arena_text(&arena, played->error.message),
                          .sounding = ir != NULL,
                          .plan = played->plan};
  if (ir && named == played->reading.source) {
    describe_read_files(&played->reading, &report, &arena);
  } else {
    report.files = arena_texts(&arena, named->options.files, report.file_count);
    report.linked_count = named->options.moved_count;
    report.linked = arena_files(&arena, named->options.moved, report.linked_count);
  }
  if (ir) {
    report.warning_count = ir->warning_count;
    report.warnings = arena_texts(&arena, ir->warnings, ir->warning_count);
  }
  report.origin = arena_text(&arena, named->origin);
  OwnedReport *owned = arena_take(&arena, 1, sizeof *owned);
  if (!owned) {
    arena_free(arena);
    return NULL;
  }
  if (!*report.origin && report.file_count)
    report.origin = report.files[0];
  *owned = (OwnedReport){report, arena};
  return &owned->report;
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
    arena_free(((OwnedReport *)report)->arena);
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

const PinfoldReport *pinfold_player_latest(PinfoldPlayer *player) {
  return player->reports[mailbox_newest(&player->report_box)];
}
