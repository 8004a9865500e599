// SPDX-License-Identifier: ISC
#include "host.h"

#include "base/numbers.h"
#include "plugin/sounds.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STREAM_STEP = 4093, LOADING = 1 };

const clap_plugin_factory_t *clap_factory(void) {
  static const clap_plugin_entry_t *entry;
  if (!entry) {
    const char *path = getenv("PINFOLD_CLAP");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    entry = library ? dlsym(library, "clap_entry") : NULL;
    if (!entry || !entry->init(path))
      test_die("PINFOLD_CLAP must name pinfold.clap");
  }
  return entry->get_factory(CLAP_PLUGIN_FACTORY_ID);
}

static Clap *clap_of(const clap_host_t *host) {
  return host->host_data;
}

static void request_restart(const clap_host_t *host) {
  clap_of(host)->restarts++;
}

static void request_callback(const clap_host_t *host) {
  clap_of(host)->callbacks++;
}

static void ignore_request(const clap_host_t *host) {
  (void)host;
}

static void latency_changed(const clap_host_t *host) {
  if (clap_of(host)->is_active)
    test_die("the latency may not change while the plugin is active");
  clap_of(host)->latency_changes++;
}

static void rescan(const clap_host_t *host, clap_param_rescan_flags flags) {
  clap_of(host)->rescans += flags == CLAP_PARAM_RESCAN_VALUES;
}

static void mark_dirty(const clap_host_t *host) {
  clap_of(host)->dirty_marks++;
}

static bool register_timer(const clap_host_t *host, uint32_t period_ms, clap_id *id) {
  (void)period_ms;
  *id = clap_of(host)->timers++;
  return true;
}

static bool unregister_timer(const clap_host_t *host, clap_id id) {
  return id == --clap_of(host)->timers;
}

static const void *get_extension(const clap_host_t *host, const char *id) {
  static const clap_host_latency_t latency = {latency_changed};
  static const clap_host_params_t params = {.rescan = rescan, .request_flush = ignore_request};
  static const clap_host_state_t state = {mark_dirty};
  static const clap_host_timer_support_t timers = {register_timer, unregister_timer};
  static const struct {
    const char *id;
    const void *extension;
  } extensions[] = {{CLAP_EXT_LATENCY, &latency},
                    {CLAP_EXT_PARAMS, &params},
                    {CLAP_EXT_STATE, &state},
                    {CLAP_EXT_TIMER_SUPPORT, &timers}};
  for (size_t i = 0; !clap_of(host)->is_bare && i < COUNT_OF(extensions); i++)
    if (strcmp(id, extensions[i].id) == 0)
      return extensions[i].extension;
  return NULL;
}

const void *clap_extension(const Clap *clap, const char *id) {
  const void *extension = clap->plugin->get_extension(clap->plugin, id);
  if (!extension)
    test_die("the plugin lacks %s", id);
  return extension;
}

static uint32_t channels_of(const Clap *clap, bool is_input) {
  const clap_plugin_audio_ports_t *ports = clap_extension(clap, CLAP_EXT_AUDIO_PORTS);
  clap_audio_port_info_t port;
  if (ports->count(clap->plugin, is_input) != 1 || !ports->get(clap->plugin, 0, is_input, &port))
    test_die("the plugin has not one audio port each way");
  return port.channel_count;
}

Clap *clap_new(const char *name, const char *ir, bool is_bare) {
  if (ir)
    setenv("PINFOLD_IR", ir, 1);
  else
    unsetenv("PINFOLD_IR");
  Clap *clap = test_zeros(1, sizeof *clap);
  clap->is_bare = is_bare;
  clap->host =
      (clap_host_t){CLAP_VERSION_INIT, clap,           "Test",          "", "", "1", get_extension,
                    request_restart,   ignore_request, request_callback};
  char *id = test_format("org.pinfold.%s", name);
  clap->plugin = clap_factory()->create_plugin(clap_factory(), &clap->host, id);
  if (!clap->plugin || !clap->plugin->init(clap->plugin))
    test_die("cannot make %s", id);
  free(id);
  clap->params = clap_extension(clap, CLAP_EXT_PARAMS);
  clap->inputs = channels_of(clap, true);
  clap->outputs = channels_of(clap, false);
  return clap;
}

static void deactivate(Clap *clap) {
  if (!clap->is_active)
    return;
  clap->plugin->stop_processing(clap->plugin);
  clap->plugin->deactivate(clap->plugin);
  clap->is_active = false;
}

void clap_free(Clap *clap) {
  deactivate(clap);
  clap->plugin->destroy(clap->plugin);
  if (clap->timers)
    test_die("the plugin has left a timer behind");
  free(clap);
}

void clap_activate(Clap *clap, uint32_t rate) {
  deactivate(clap);
  clap->is_active = clap->plugin->activate(clap->plugin, rate, 1, 8192);
  if (!clap->is_active || !clap->plugin->start_processing(clap->plugin))
    test_die("cannot activate the plugin");
}

clap_id clap_id_of(const Clap *clap, const char *name) {
  clap_param_info_t info;
  for (uint32_t i = 0; clap->params->get_info(clap->plugin, i, &info); i++)
    if (strcmp(info.name, name) == 0)
      return info.id;
  test_die("there is no parameter %s", name);
}

double clap_value(const Clap *clap, const char *name) {
  double value;
  if (!clap->params->get_value(clap->plugin, clap_id_of(clap, name), &value))
    test_die("%s has no value", name);
  return value;
}

static ClapEvent *add_event(Clap *clap) {
  if (clap->in.count == CLAP_HOST_EVENTS)
    test_die("too many events");
  return &clap->in.list[clap->in.count++];
}

void clap_add_value(Clap *clap, uint32_t time, const char *name, double value) {
  add_event(clap)->value = (clap_event_param_value_t){
      {sizeof(clap_event_param_value_t), time, CLAP_CORE_EVENT_SPACE_ID, CLAP_EVENT_PARAM_VALUE, 0},
      clap_id_of(clap, name),
      NULL,
      -1,
      -1,
      -1,
      -1,
      value};
}

void clap_add_tempo(Clap *clap, uint32_t time, double tempo) {
  add_event(clap)->transport = (clap_event_transport_t){
      {sizeof(clap_event_transport_t), time, CLAP_CORE_EVENT_SPACE_ID, CLAP_EVENT_TRANSPORT, 0},
      .flags = CLAP_TRANSPORT_HAS_TEMPO,
      .tempo = tempo};
}

static uint32_t count_events(const clap_input_events_t *list) {
  return ((const ClapEvents *)list->ctx)->count;
}

static const clap_event_header_t *get_event(const clap_input_events_t *list, uint32_t index) {
  return &((const ClapEvents *)list->ctx)->list[index].header;
}

static bool push_event(const clap_output_events_t *list, const clap_event_header_t *event) {
  ClapEvents *events = list->ctx;
  if (events->count == CLAP_HOST_EVENTS)
    return false;
  memcpy(&events->list[events->count++], event, event->size);
  return true;
}

void clap_set(Clap *clap, const char *name, double value) {
  clap_add_value(clap, 0, name, value);
  clap->params->flush(clap->plugin, &(clap_input_events_t){&clap->in, count_events, get_event},
                      &(clap_output_events_t){&clap->out, push_event});
  clap->in.count = 0;
}

void clap_play(Clap *clap, const TestAudio *in, TestAudio *out, size_t first, size_t end,
               size_t block) {
  for (size_t at = first; at < end; at += block) {
    float *from[64], *to[64];
    for (uint32_t c = 0; c < clap->inputs; c++)
      from[c] = in->samples[c] + at;
    for (uint32_t c = 0; c < clap->outputs; c++)
      to[c] = out->samples[c] + at;
    const clap_process_t process = {
        .steady_time = -1,
        .frames_count = (uint32_t)MIN(block, end - at),
        .audio_inputs = &(clap_audio_buffer_t){.data32 = from, .channel_count = clap->inputs},
        .audio_outputs = &(clap_audio_buffer_t){.data32 = to, .channel_count = clap->outputs},
        .audio_inputs_count = 1,
        .audio_outputs_count = 1,
        .in_events = &(clap_input_events_t){&clap->in, count_events, get_event},
        .out_events = &(clap_output_events_t){&clap->out, push_event}};
    if (clap->plugin->process(clap->plugin, &process) != CLAP_PROCESS_CONTINUE)
      test_die("the plugin does not go on");
    clap->in.count = 0;
  }
}

int clap_settle(Clap *clap) {
  TestAudio nothing = test_audio_silence(64, 64, 48000), out = test_audio_silence(64, 64, 48000);
  const double deadline = test_now() + 60;
  while (clap_play(clap, &nothing, &out, 0, 64, 64), clap_value(clap, "Status") == LOADING)
    if (!test_pause_before(deadline))
      test_die("the plugin is still loading");
  test_audio_free(&nothing);
  test_audio_free(&out);
  return (int)clap_value(clap, "Status");
}

double clap_error(Clap *clap, const char *ir_path, double gain) {
  enum { FRAMES = 8192 };
  TestAudio in = test_audio_noise(clap->inputs, FRAMES, 48000, 77);
  TestAudio out = test_audio_silence(clap->outputs, FRAMES, 48000);
  clap->plugin->reset(clap->plugin);
  clap_play(clap, &in, &out, 0, FRAMES, 250);
  const double error = ir_path ? error_through(&out, &in, ir_path, gain, 0, FRAMES)
                               : error_from(&out, &in, gain, 0, FRAMES);
  test_audio_free(&in);
  test_audio_free(&out);
  return error;
}

static int64_t write_some(const clap_ostream_t *stream, const void *bytes, uint64_t size) {
  return (int64_t)fwrite(bytes, 1, MIN(size, STREAM_STEP), stream->ctx);
}

ClapState clap_save(const Clap *clap) {
  const clap_plugin_state_t *extension = clap_extension(clap, CLAP_EXT_STATE);
  ClapState state = {0};
  FILE *file = open_memstream(&state.bytes, &state.size);
  if (!file || !extension->save(clap->plugin, &(clap_ostream_t){file, write_some}) ||
      fclose(file) != 0)
    test_die("cannot save the state");
  return state;
}

static int64_t read_some(const clap_istream_t *stream, void *bytes, uint64_t size) {
  ClapState *rest = stream->ctx;
  const size_t count = MIN(MIN(size, STREAM_STEP), rest->size);
  memcpy(bytes, rest->bytes, count);
  *rest = (ClapState){rest->bytes + count, rest->size - count};
  return (int64_t)count;
}

bool clap_load(const Clap *clap, ClapState state) {
  const clap_plugin_state_t *extension = clap_extension(clap, CLAP_EXT_STATE);
  return extension->load(clap->plugin, &(clap_istream_t){&state, read_some});
}
