// SPDX-License-Identifier: ISC
#include "exporter.h"

#include "common/port_settings.h"

#include "task.h"
#include "text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct ExportTask {
  Task task;
  Sound sound; ///< With the file's rate.
  float dry, wet;
  ExportSpec spec;
  char path[PATH_MAX];
  bool replace;
  PinfoldStatus status;
  ExportResult result;
  PinfoldError error;
} ExportTask;

void exporter_init(Exporter *exporter) {
  exporter->rate = 48000;
  exporter->spec =
      (ExportSpec){.frames = 2048, .format = FORMAT_S24, .mono = true, .turn_down = true};
}

void exporter_stop(Exporter *exporter) {
  task_close((Task *)exporter->task);
}

static PinfoldStatus refuse_own_file(const PinfoldIr *ir, const char *path, PinfoldError *why) {
  struct stat target, file;
  for (size_t i = 0; i < ir->file_count && !stat(path, &target); i++) {
    if (!stat(ir->files[i].path, &file) && file.st_dev == target.st_dev &&
        file.st_ino == target.st_ino) {
      snprintf(why->message, sizeof why->message,
               "%.900s is one of the files that sound: choose another name", path);
      return PINFOLD_BAD_ARGUMENT;
    }
  }
  return PINFOLD_OK;
}

static void run(Task *task) {
  ExportTask *job = (ExportTask *)task;
  const Sound *sound = &job->sound;
  PinfoldError *why = &job->error;
  PinfoldIr *irs[LAYERS] = {0};
  PinfoldFilter *layers[LAYERS] = {0}, *blended = NULL, *mixed = NULL;
  PinfoldStatus status = PINFOLD_OK;
  for (unsigned layer = 0; layer < LAYERS && !status; layer++) {
    const char *files[PINFOLD_PLAYER_FILES];
    const size_t count = layer_list(&sound->sources.layers[layer], files);
    if (count && !(status = sound_load(sound, layer, files, count, &irs[layer], why))) {
      layers[layer] = irs[layer]->filter;
      status = refuse_own_file(irs[layer], job->path, why);
    }
  }
  if (!status)
    status = pinfold_blend(layers, &sound->controls.shaping, &sound->live, &blended, why);
  if (!status)
    status = pinfold_mix_down(blended, job->dry, job->wet, &mixed, why);
  job->status =
      status ? status : export_save(mixed, &job->spec, job->path, job->replace, &job->result, why);
  pinfold_filter_unref(mixed);
  pinfold_filter_unref(blended);
  for (unsigned layer = 0; layer < LAYERS; layer++)
    pinfold_ir_free(irs[layer]);
}

static void destroy(Task *task) {
  free(task);
}

void exporter_path(const Exporter *exporter, const Model *model, char path[PATH_MAX]) {
  const char *folder = *exporter->folder ? exporter->folder : text_home(), *name = "";
  char typed[PATH_MAX];
  unsigned count = 0;
  for (unsigned layer = LAYERS; layer-- > 0;) {
    if (layer_is_named(&model->named[layer])) {
      name = text_file_name(layer_home(&model->named[layer]));
      count++;
    }
  }
  if (*exporter->path) {
    const char *dot = strrchr(text_file_name(exporter->path), '.');
    const bool is_folder = !*text_file_name(exporter->path);
    text_expand_home(typed, sizeof typed - 256, exporter->path);
    if (!is_folder && (!dot || !ascii_equal(dot, ".wav")))
      snprintf(strchr(typed, '\0'), 5, ".wav");
  } else {
    *typed = '\0';
  }
  if (!*text_file_name(typed)) {
    const char *dot = strrchr(name, '.');
    const size_t stem = dot ? (size_t)(dot - name) : strlen(name);
    snprintf(strchr(typed, '\0'), 256, "%.*s %s.wav",
             (int)(stem > 200 ? text_previous(name, 201) : stem), name,
             count > 1 ? "blend" : "export");
  }
  if (*typed == '/')
    memcpy(path, typed, PATH_MAX);
  else
    text_join(path, PATH_MAX, folder, typed);
}

void exporter_save(Exporter *exporter, const Model *model) {
  ExportTask *job = exporter->task ? NULL : calloc(1, sizeof *job);
  if (!job)
    return;
  job->task.run = run;
  job->task.destroy = destroy;
  job->sound = model->sound;
  job->sound.sources.rate = exporter->rate;
  uint32_t *latency = &job->sound.controls.latency;
  if (*latency != PINFOLD_LATENCY_PEAK && model->sound.sources.rate)
    *latency = (uint32_t)lround((double)*latency * exporter->rate / model->sound.sources.rate);
  job->spec = exporter->spec;
  port_mix(model->values, &job->dry, &job->wet);
  exporter_path(exporter, model, job->path);
  job->replace = exporter->state == EXPORT_TAKEN && !strcmp(job->path, exporter->saved);
  memcpy(exporter->saved, job->path, PATH_MAX);
  if (task_start(&job->task)) {
    exporter->task = job;
    exporter->state = EXPORT_WORKING;
  } else {
    free(job);
  }
}

bool exporter_tick(Exporter *exporter) {
  ExportTask *job = exporter->task;
  if (!job || !task_finish(&job->task))
    return false;
  exporter->state = !job->status                  ? EXPORT_SAVED
                    : job->status == PINFOLD_BUSY ? EXPORT_TAKEN
                                                  : EXPORT_FAILED;
  exporter->result = job->result;
  exporter->error = job->error;
  if (!job->status)
    text_folder(exporter->folder, sizeof exporter->folder, job->path);
  task_drop(&job->task);
  exporter->task = NULL;
  return true;
}
