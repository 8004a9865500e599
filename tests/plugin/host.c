// SPDX-License-Identifier: ISC
#include "plugin/host.h"

#include "plugin/sounds.h"

#include <lv2/atom/util.h>
#include <lv2/buf-size/buf-size.h>
#include <lv2/options/options.h>
#include <lv2/parameters/parameters.h>
#include <lv2/patch/patch.h>
#include <lv2/state/state.h>
#include <lv2/time/time.h>

#include <stdlib.h>
#include <string.h>

static pthread_mutex_t uris_lock = PTHREAD_MUTEX_INITIALIZER;
static char *uris[1024];

LV2_URID host_urid(const char *uri) {
  pthread_mutex_lock(&uris_lock);
  LV2_URID id = 1;
  while (uris[id] && strcmp(uris[id], uri) != 0)
    if (++id == sizeof uris / sizeof uris[0])
      test_die("too many URIs");
  if (!uris[id])
    uris[id] = test_format("%s", uri);
  pthread_mutex_unlock(&uris_lock);
  return id;
}

static LV2_URID map_uri(LV2_URID_Map_Handle handle, const char *uri) {
  (void)handle;
  return host_urid(uri);
}

static const char *unmap_uri(LV2_URID_Unmap_Handle handle, LV2_URID id) {
  (void)handle;
  return uris[id];
}

LV2_URID_Map host_map = {NULL, map_uri};
LV2_URID_Unmap host_unmap = {NULL, unmap_uri};

LilvWorld *host_world_new(void) {
  const char *bundle = getenv("PINFOLD_BUNDLE");
  if (!bundle)
    test_die("PINFOLD_BUNDLE must name the folder pinfold.lv2");
  LilvWorld *world = lilv_world_new();
  char *folder = test_format("%s/", bundle);
  LilvNode *uri = lilv_new_file_uri(world, NULL, folder);
  lilv_world_load_bundle(world, uri);
  lilv_node_free(uri);
  free(folder);
  return world;
}

static LilvWorld *main_world;

static void free_main_world(void) {
  lilv_world_free(main_world);
}

static LilvWorld *shared_world(void) {
  if (!main_world) {
    main_world = host_world_new();
    (void)atexit(free_main_world);
  }
  return main_world;
}

static void call_work(Host *host) {
  static const uint32_t message = 0;
  const LV2_Worker_Interface *worker =
      lilv_instance_get_extension_data(host->instance, LV2_WORKER__interface);
  worker->work(lilv_instance_get_handle(host->instance), NULL, NULL, sizeof message, &message);
  atomic_fetch_sub(&host->jobs_open, 1);
}

static LV2_Worker_Status schedule_work(LV2_Worker_Schedule_Handle handle, uint32_t size,
                                       const void *data) {
  Host *host = handle;
  if (size != sizeof(uint32_t) || *(const uint32_t *)data != 0)
    test_die("this host's queue only counts its messages");
  if (atomic_load(&host->queue_full))
    return LV2_WORKER_ERR_NO_SPACE;
  atomic_fetch_add(&host->jobs_open, 1);
  if (host->setup.worker == WORKER_INLINE)
    call_work(host);
  else
    sem_post(&host->jobs);
  return LV2_WORKER_SUCCESS;
}

static void *serve(void *context) {
  Host *host = context;
  while (sem_wait(&host->jobs) == 0 && !atomic_load(&host->quit))
    call_work(host);
  return NULL;
}

bool host_work(Host *host) {
  if (sem_trywait(&host->jobs) != 0)
    return false;
  call_work(host);
  return true;
}

static int count_line(LV2_Log_Handle handle, LV2_URID type, const char *format, va_list arguments) {
  (void)type, (void)format, (void)arguments;
  atomic_fetch_add(&((Host *)handle)->log_lines, 1);
  return 0;
}

static void begin_events(Host *host) {
  lv2_atom_forge_set_buffer(&host->forge, (uint8_t *)&host->control, sizeof host->control);
  lv2_atom_forge_sequence_head(&host->forge, &host->events, 0);
}

static bool port_is(const Host *host, uint32_t index, const char *class_uri) {
  LilvNode *node = lilv_new_uri(host->setup.world, class_uri);
  const bool is =
      lilv_port_is_a(host->plugin, lilv_plugin_get_port_by_index(host->plugin, index), node);
  lilv_node_free(node);
  return is;
}

static void connect_ports(Host *host) {
  lilv_plugin_get_port_ranges_float(host->plugin, NULL, NULL, host->values);
  for (uint32_t index = 0; index < lilv_plugin_get_num_ports(host->plugin); index++) {
    const bool input = port_is(host, index, LV2_CORE__InputPort);
    if (port_is(host, index, LV2_CORE__AudioPort))
      host->audio_ports[input ? host->inputs++ : HOST_CHANNELS + host->outputs++] = index;
    else if (port_is(host, index, LV2_CORE__ControlPort))
      lilv_instance_connect_port(host->instance, index, &host->values[index]);
    else if (!host->setup.bare)
      lilv_instance_connect_port(host->instance, index, input ? &host->control : &host->notify);
  }
}

static LilvInstance *instantiate(Host *host) {
  static const int32_t block = 64;
  LV2_Options_Option options[] = {{.key = host_urid(LV2_BUF_SIZE__maxBlockLength),
                                   .size = sizeof block,
                                   .type = host->forge.Int,
                                   .value = &block},
                                  {0}};
  const LV2_Feature worker = {LV2_WORKER__schedule, &host->schedule};
  const LV2_Feature *features[] = {&(LV2_Feature){LV2_URID__map, &host_map},
                                   &(LV2_Feature){LV2_OPTIONS__options, options},
                                   &(LV2_Feature){LV2_LOG__log, &host->log},
                                   host->setup.worker == WORKER_NONE ? NULL : &worker, NULL};
  return lilv_plugin_instantiate(host->plugin, host->setup.rate,
                                 host->setup.bare ? NULL : features);
}

Host *host_new(HostSetup setup) {
  setup.uri = setup.uri ? setup.uri : URN "stereo";
  setup.rate = setup.rate ? setup.rate : HOST_RATE;
  setup.world = setup.world ? setup.world : shared_world();
  setup.worker = setup.bare ? WORKER_NONE : setup.worker;
  Host *host = test_zeros(1, sizeof *host);
  host->setup = setup;
  host->notify_capacity = HOST_ATOM_BYTES - sizeof(LV2_Atom);
  host->schedule = (LV2_Worker_Schedule){host, schedule_work};
  host->log = (LV2_Log_Log){.handle = host, .vprintf = count_line};
  sem_init(&host->jobs, 0, 0);
  lv2_atom_forge_init(&host->forge, &host_map);
  begin_events(host);

  LilvNode *uri = lilv_new_uri(setup.world, setup.uri);
  host->plugin = lilv_plugins_get_by_uri(lilv_world_get_all_plugins(setup.world), uri);
  lilv_node_free(uri);
  host->instance = host->plugin ? instantiate(host) : NULL;
  if (!host->instance)
    test_die("cannot instantiate %s", setup.uri);
  connect_ports(host);
  if (setup.worker == WORKER_THREAD && pthread_create(&host->thread, NULL, serve, host) != 0)
    test_die("cannot start a worker");
  if (!setup.inactive)
    lilv_instance_activate(host->instance);
  return host;
}

void host_free(Host *host) {
  if (host->setup.worker == WORKER_THREAD) {
    atomic_store(&host->quit, true);
    sem_post(&host->jobs);
    pthread_join(host->thread, NULL);
  }
  lilv_instance_deactivate(host->instance);
  lilv_instance_free(host->instance);
  host_forget(host);
  sem_destroy(&host->jobs);
  free(host);
}

float *host_port(Host *host, const char *symbol) {
  for (uint32_t index = 0; index < lilv_plugin_get_num_ports(host->plugin); index++) {
    const LilvPort *port = lilv_plugin_get_port_by_index(host->plugin, index);
    if (strcmp(lilv_node_as_string(lilv_port_get_symbol(host->plugin, port)), symbol) == 0)
      return &host->values[index];
  }
  test_die("there is no port %s", symbol);
}

static void add_message(Host *host, const char *type, const char *property, const char *path) {
  LV2_Atom_Forge *forge = &host->forge;
  LV2_Atom_Forge_Frame message;
  lv2_atom_forge_frame_time(forge, 0);
  lv2_atom_forge_object(forge, &message, 0, host_urid(type));
  if (property) {
    lv2_atom_forge_key(forge, host_urid(LV2_PATCH__property));
    lv2_atom_forge_urid(forge, host_urid(property));
  }
  if (path) {
    lv2_atom_forge_key(forge, host_urid(LV2_PATCH__value));
    lv2_atom_forge_path(forge, path, (uint32_t)strlen(path));
  }
  lv2_atom_forge_pop(forge, &message);
}

void host_set(Host *host, const char *property, const char *path) {
  add_message(host, LV2_PATCH__Set, property, path);
}

void host_get(Host *host, const char *property) {
  add_message(host, LV2_PATCH__Get, property, NULL);
}

void host_set_tempo(Host *host, float bpm) {
  LV2_Atom_Forge *forge = &host->forge;
  LV2_Atom_Forge_Frame position;
  lv2_atom_forge_frame_time(forge, 0);
  lv2_atom_forge_object(forge, &position, 0, host_urid(LV2_TIME__Position));
  lv2_atom_forge_key(forge, host_urid(LV2_TIME__beatsPerMinute));
  lv2_atom_forge_float(forge, bpm);
  lv2_atom_forge_pop(forge, &position);
}

static size_t heard_index(const Host *host, LV2_URID key) {
  size_t index = 0;
  while (host->heard[index].key && host->heard[index].key != key)
    index++;
  return index;
}

const char *host_heard(const Host *host, const char *property) {
  return host->heard[heard_index(host, host_urid(property))].text;
}

void host_forget(Host *host) {
  for (Heard *heard = host->heard; heard->key; heard++) {
    free(heard->text);
    *heard = (Heard){0};
  }
}

static void keep_text(Host *host, LV2_URID key, const LV2_Atom *value) {
  if (value->type != host->forge.Path && value->type != host->forge.String)
    return;
  Heard *heard = &host->heard[heard_index(host, key)];
  free(heard->text);
  *heard = (Heard){key, test_format("%s", (const char *)(value + 1))};
}

static void hear(Host *host, const LV2_Atom_Object *message) {
  host->state_changes += message->body.otype == host_urid(LV2_STATE__StateChanged);
  const LV2_Atom_URID *property = NULL;
  const LV2_Atom *value = NULL;
  const LV2_Atom_Object *body = NULL;
  lv2_atom_object_get(message, host_urid(LV2_PATCH__property), &property,
                      host_urid(LV2_PATCH__value), &value, host_urid(LV2_PATCH__body), &body, 0);
  if (message->body.otype == host_urid(LV2_PATCH__Set) && property && value)
    keep_text(host, property->body, value);
  if (message->body.otype == host_urid(LV2_PATCH__Put) && body) {
    LV2_ATOM_OBJECT_FOREACH(body, pair) {
      keep_text(host, pair->key, &pair->value);
    }
  }
}

void host_run(Host *host, const TestAudio *in, TestAudio *out, size_t first, size_t frames) {
  for (uint32_t i = 0; i < host->inputs; i++)
    lilv_instance_connect_port(host->instance, host->audio_ports[i], in->samples[i] + first);
  for (uint32_t i = 0; i < host->outputs; i++)
    lilv_instance_connect_port(host->instance, host->audio_ports[HOST_CHANNELS + i],
                               out->samples[i] + first);
  LV2_Atom_Sequence *notify = &host->notify.sequence;
  notify->atom = (LV2_Atom){host->notify_capacity, host->forge.Chunk};
  lilv_instance_run(host->instance, (uint32_t)frames);
  begin_events(host);
  if (host->setup.bare)
    return;
  if (notify->atom.type != host->forge.Sequence || notify->atom.size > host->notify_capacity)
    test_die("the notify port holds no sequence that fits");
  LV2_ATOM_SEQUENCE_FOREACH(notify, event) {
    hear(host, (const LV2_Atom_Object *)&event->body);
  }
}

void host_play(Host *host, const TestAudio *in, TestAudio *out, size_t first, size_t end,
               size_t block) {
  for (size_t at = first; at < end; at += block)
    host_run(host, in, out, at, end - at < block ? end - at : block);
}

int host_settle(Host *host) {
  TestAudio nothing = test_audio_silence(HOST_CHANNELS, 1, host->setup.rate);
  const float *status = host_port(host, "status");
  const double deadline = test_now() + 60;
  for (;;) {
    const bool was_idle = atomic_load(&host->jobs_open) == 0;
    host_run(host, &nothing, &nothing, 0, 0);
    if (*status != LOADING && was_idle && atomic_load(&host->jobs_open) == 0)
      break;
    if (!(host->setup.worker == WORKER_MANUAL && host_work(host)) && !test_pause_before(deadline))
      test_die("the plugin is still loading");
  }
  test_audio_free(&nothing);
  return (int)*status;
}

int host_load(Host *host, const char *path) {
  host_set(host, URN "ir", path);
  return host_settle(host);
}

void host_restart(Host *host) {
  lilv_instance_deactivate(host->instance);
  lilv_instance_activate(host->instance);
}

uint32_t host_set_rate(Host *host, float rate) {
  const LV2_Options_Option options[] = {{.key = host_urid(LV2_PARAMETERS__sampleRate),
                                         .size = sizeof rate,
                                         .type = host->forge.Float,
                                         .value = &rate},
                                        {0}};
  const LV2_Options_Interface *interface =
      lilv_instance_get_extension_data(host->instance, LV2_OPTIONS__interface);
  const uint32_t status = interface->set(lilv_instance_get_handle(host->instance), options);
  if (status == LV2_OPTIONS_SUCCESS)
    host->setup.rate = (uint32_t)rate;
  return status;
}

double host_error(Host *host, const char *ir_path, double gain) {
  enum { FRAMES = 8192 };
  TestAudio in = test_audio_noise(host->inputs, FRAMES, host->setup.rate, 77);
  TestAudio out = test_audio_silence(host->outputs, FRAMES, host->setup.rate);
  host_restart(host);
  host_play(host, &in, &out, 0, FRAMES, 256);
  const double error = ir_path ? error_through(&out, &in, ir_path, gain, 0, FRAMES)
                               : error_from(&out, &in, gain, 0, FRAMES);
  test_audio_free(&in);
  test_audio_free(&out);
  return error;
}

static const void *get_port(const char *symbol, void *context, uint32_t *size, uint32_t *type) {
  Host *host = context;
  *size = sizeof(float);
  *type = host->forge.Float;
  return host_port(host, symbol);
}

static void set_port(const char *symbol, void *context, const void *value, uint32_t size,
                     uint32_t type) {
  Host *host = context;
  if (type != host->forge.Float || size != sizeof(float))
    test_die("the value of %s is no float", symbol);
  *host_port(host, symbol) = *(const float *)value;
}

void host_save(Host *host, const char *folder) {
  LilvState *state =
      lilv_state_new_from_instance(host->plugin, host->instance, &host_map, NULL, folder, folder,
                                   folder, get_port, host, LV2_STATE_IS_POD, NULL);
  if (!state || lilv_state_save(host->setup.world, &host_map, &host_unmap, state, NULL, folder,
                                "state.ttl") != 0)
    test_die("cannot save into %s", folder);
  lilv_state_free(state);
}

static void restore(Host *host, LilvState *state, bool schedule) {
  if (!state)
    test_die("cannot read the state");
  const LV2_Feature worker = {LV2_WORKER__schedule, &host->schedule};
  const LV2_Feature *features[] = {schedule ? &worker : NULL, NULL};
  lilv_state_restore(state, host->instance, set_port, host, 0, features);
  lilv_state_free(state);
}

void host_restore(Host *host, const char *folder, bool schedule) {
  char *path = test_format("%s/state.ttl", folder);
  restore(host, lilv_state_new_from_file(host->setup.world, &host_map, NULL, path), schedule);
  free(path);
}

void host_apply_preset(Host *host, const char *uri) {
  LilvNode *preset = lilv_new_uri(host->setup.world, uri);
  lilv_world_load_resource(host->setup.world, preset);
  restore(host, lilv_state_new_from_world(host->setup.world, &host_map, preset), true);
  lilv_node_free(preset);
}
