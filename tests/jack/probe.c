// SPDX-License-Identifier: ISC
// Plays seeded noise into JACK ports and records other ports in the same cycles.
//
// It is two clients, one on each side of what it measures. One client alone would close a loop in
// the graph, which JACK breaks with a period of delay.
#include <jack/jack.h>
#include <sndfile.h>

#include <arpa/inet.h>
#include <err.h>
#include <getopt.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum {
  MAX_PORTS = 256,
  PATIENCE_MS = 30000, // For a port to appear, or for the next cycle.
  SETTLE_CYCLES = 16,  // A connection takes effect some cycles after it is made.
  EXIT_CYCLE_LOST = 3,
};

typedef struct {
  char *peers[MAX_PORTS];
  jack_port_t *ports[MAX_PORTS];
  unsigned count;
  float *samples; ///< Interleaved.
} Side;

/// OSC that is sent between two cycles. A question follows it, and no cycle runs until that is
/// answered. So the frame at which the client had the message is known on a machine of any speed.
typedef struct {
  int socket;
  size_t frame, size;
  char bytes[1024];
} Message;

typedef struct {
  Message message;
  jack_client_t *player, *recorder;
  Side sent, received;
  jack_port_t *ticks_out, *ticks_in; ///< Each sample is its frame's number, so lost cycles show.
  size_t frames, played;
  atomic_size_t recorded;
  atomic_uint cycles, elapsed; ///< The recorder's, and the frames in them.
  atomic_bool calling, heard;  ///< Noise plays until it comes back on every port.
  atomic_bool started, lost, server_gone;
} Probe;

typedef struct {
  const char *sent_path, *received_path;
  double seconds;
  uint64_t seed;
  bool freewheel, calls_first;
} Options;

static float tick_of(size_t frame) {
  return (float)(frame % (1U << 23) + 1);
}

static void send_message(const Message *message) {
  static const char question[] = "/pinfold/input/peaks\0\0\0\0,\0\0";
  char answer[1];
  if (send(message->socket, message->bytes, message->size, 0) < 0 ||
      send(message->socket, question, sizeof question, 0) < 0 ||
      recv(message->socket, answer, sizeof answer, 0) < 0)
    err(EXIT_FAILURE, "OSC");
}

static int play(jack_nframes_t frames, void *context) {
  Probe *probe = context;
  const bool started = atomic_load(&probe->started);
  const size_t count = started ? MIN(frames, probe->frames - probe->played) : 0;
  const size_t sounding = atomic_load(&probe->calling) ? MIN(frames, probe->frames) : count;
  if (count && probe->message.size && probe->played == probe->message.frame)
    send_message(&probe->message);
  const Side *side = &probe->sent;
  for (unsigned c = 0; c < side->count; c++) {
    float *out = jack_port_get_buffer(side->ports[c], frames);
    for (size_t i = 0; i < frames; i++)
      out[i] = i < sounding ? side->samples[(probe->played + i) * side->count + c] : 0.0F;
  }
  float *ticks = jack_port_get_buffer(probe->ticks_out, frames);
  for (size_t i = 0; i < frames; i++)
    ticks[i] = i < count ? tick_of(probe->played + i) : 0.0F;
  probe->played += count;
  return 0;
}

static bool all_sound(const Side *side, jack_nframes_t frames) {
  for (unsigned c = 0; c < side->count; c++)
    if (((const float *)jack_port_get_buffer(side->ports[c], frames))[frames - 1] == 0.0F)
      return false;
  return true;
}

static int record(jack_nframes_t frames, void *context) {
  Probe *probe = context;
  atomic_fetch_add(&probe->cycles, 1);
  atomic_fetch_add(&probe->elapsed, frames);
  if (atomic_load(&probe->calling) && all_sound(&probe->received, frames))
    atomic_store(&probe->heard, true);
  const size_t done = atomic_load(&probe->recorded);
  const float *ticks = jack_port_get_buffer(probe->ticks_in, frames);
  if (done == probe->frames || (done == 0 && ticks[0] == 0.0F))
    return 0;
  if (ticks[0] != tick_of(done))
    atomic_store(&probe->lost, true);
  const size_t count = MIN(frames, probe->frames - done);
  const Side *side = &probe->received;
  for (unsigned c = 0; c < side->count; c++) {
    const float *in = jack_port_get_buffer(side->ports[c], frames);
    for (size_t i = 0; i < count; i++)
      side->samples[(done + i) * side->count + c] = in[i];
  }
  atomic_store(&probe->recorded, done + count);
  return 0;
}

static void note_shutdown(void *context) {
  atomic_store(&((Probe *)context)->server_gone, true);
}

/// One millisecond of a wait that has lasted `waited` of them.
static void wait_more(const Probe *probe, unsigned waited, const char *for_what) {
  if (atomic_load(&probe->server_gone))
    errx(EXIT_FAILURE, "the server has gone");
  if (waited > PATIENCE_MS)
    errx(EXIT_FAILURE, "gave up waiting for %s", for_what);
  nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static jack_client_t *open_client(const char *name, JackProcessCallback process, Probe *probe) {
  // While it joins, a client has a socket that is named after it alone, whichever the server.
  char own[32];
  (void)snprintf(own, sizeof own, "%s-%d", name, (int)getpid());
  jack_client_t *client = jack_client_open(own, JackNoStartServer, NULL);
  if (!client)
    errx(EXIT_FAILURE, "no JACK server");
  jack_set_process_callback(client, process, probe);
  jack_on_shutdown(client, note_shutdown, probe);
  return client;
}

static jack_port_t *add_port(jack_client_t *client, unsigned number, unsigned long flags) {
  char name[16];
  (void)snprintf(name, sizeof name, "%u", number);
  jack_port_t *port = jack_port_register(client, name, JACK_DEFAULT_AUDIO_TYPE, flags, 0);
  if (!port)
    errx(EXIT_FAILURE, "the server has no more ports");
  return port;
}

static void open_side(Side *side, jack_client_t *client, unsigned long flags, size_t frames) {
  for (unsigned c = 0; c < side->count; c++)
    side->ports[c] = add_port(client, c + 1, flags);
  side->samples = calloc(frames * side->count + 1, sizeof *side->samples);
  if (!side->samples)
    errx(EXIT_FAILURE, "out of memory");
}

static void make_noise(const Side *side, size_t frames, uint64_t seed) {
  unsigned short state[3] = {(unsigned short)seed, (unsigned short)(seed >> 16), 1};
  for (size_t i = 0; i < frames * side->count; i++)
    side->samples[i] = (float)(erand48(state) - 0.5) / 2.0F;
}

static void join(const Probe *probe, const char *from, const char *to) {
  unsigned waited = 0;
  while (!jack_port_by_name(probe->player, from))
    wait_more(probe, waited++, from);
  while (!jack_port_by_name(probe->player, to))
    wait_more(probe, waited++, to);
  // A port is there before its client is active.
  while (jack_connect(probe->player, from, to) != 0)
    wait_more(probe, waited += 10, "a connection");
}

static void connect_all(const Probe *probe) {
  join(probe, jack_port_name(probe->ticks_out), jack_port_name(probe->ticks_in));
  for (unsigned c = 0; c < probe->sent.count; c++)
    for (char *rest = probe->sent.peers[c]; rest;)
      join(probe, jack_port_name(probe->sent.ports[c]), strsep(&rest, ","));
  for (unsigned c = 0; c < probe->received.count; c++)
    join(probe, probe->received.peers[c], jack_port_name(probe->received.ports[c]));
}

/// PipeWire makes a connection, and the plugin behind it, some time after it has agreed to.
static void call_until_heard(Probe *probe, unsigned quiet_frames) {
  atomic_store(&probe->calling, true);
  for (unsigned waited = 0; !atomic_load(&probe->heard); waited++)
    wait_more(probe, waited, "sound to come through");
  atomic_store(&probe->calling, false);
  const unsigned first = atomic_load(&probe->elapsed);
  for (unsigned waited = 0; atomic_load(&probe->elapsed) - first < quiet_frames; waited++)
    wait_more(probe, waited, "a cycle");
}

static void run(Probe *probe) {
  const unsigned first = atomic_load(&probe->cycles);
  for (unsigned waited = 0; atomic_load(&probe->cycles) - first < SETTLE_CYCLES; waited++)
    wait_more(probe, waited, "a cycle");
  atomic_store(&probe->started, true);
  puts("playing");
  (void)fflush(stdout);
  size_t done = 0;
  for (unsigned waited = 0; done < probe->frames && !atomic_load(&probe->lost); waited++) {
    wait_more(probe, waited, "a cycle");
    const size_t now = atomic_load(&probe->recorded);
    if (now != done)
      waited = 0;
    done = now;
  }
}

static void save(const Side *side, const char *path, size_t frames, int rate) {
  SF_INFO info = {
      .samplerate = rate, .channels = (int)side->count, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
  SNDFILE *file = sf_open(path, SFM_WRITE, &info);
  if (!file || sf_writef_float(file, side->samples, (sf_count_t)frames) != (sf_count_t)frames)
    errx(EXIT_FAILURE, "%s: %s", path, sf_strerror(file));
  sf_close(file);
  free(side->samples);
}

static void read_message(Message *message, const char *text) {
  char *end;
  message->frame = strtoul(text, &end, 10);
  const struct sockaddr_in to = {.sin_family = AF_INET,
                                 .sin_port = htons((uint16_t)strtoul(end + (*end != 0), NULL, 10)),
                                 .sin_addr = {htonl(INADDR_LOOPBACK)}};
  message->size = fread(message->bytes, 1, sizeof message->bytes, stdin);
  message->socket = socket(AF_INET, SOCK_DGRAM, 0);
  if (message->socket < 0 || connect(message->socket, (const struct sockaddr *)&to, sizeof to) != 0)
    err(EXIT_FAILURE, "OSC");
}

static _Noreturn void usage(void) {
  errx(2, "usage: [-t SECONDS] [-s SEED] [-f] [-w] -p PORT... -r PORT... SENT.wav RECEIVED.wav\n"
          "  -p plays a channel into PORT[,PORT...], -r records PORT, -f freewheels\n"
          "  -w first waits for sound to come through, and half a second for it to die away\n"
          "  -m FRAME:PORT sends pinfold the OSC on standard input before the cycle at FRAME\n"
          "  -q alone only asks whether a server is running");
}

static Options parse(int argc, char **argv, Probe *probe) {
  Options options = {.seconds = 1, .seed = 1};
  for (int flag; (flag = getopt(argc, argv, "t:s:fwm:p:r:")) != -1;) {
    Side *side = flag == 'p' ? &probe->sent : &probe->received;
    if (flag == 't')
      options.seconds = strtod(optarg, NULL);
    else if (flag == 's')
      options.seed = strtoull(optarg, NULL, 10);
    else if (flag == 'm')
      read_message(&probe->message, optarg);
    else if (flag == 'f')
      options.freewheel = true;
    else if (flag == 'w')
      options.calls_first = true;
    else if ((flag == 'p' || flag == 'r') && side->count < MAX_PORTS)
      side->peers[side->count++] = optarg;
    else
      usage();
  }
  if (argc - optind != 2 || !probe->sent.count || !probe->received.count || !(options.seconds > 0))
    usage();
  options.sent_path = argv[optind];
  options.received_path = argv[optind + 1];
  return options;
}

int main(int argc, char **argv) {
  static Probe probe;
  if (argc == 2 && strcmp(argv[1], "-q") == 0)
    return jack_client_close(open_client("probe", play, &probe));
  const Options options = parse(argc, argv, &probe);
  probe.player = open_client("probe-play", play, &probe);
  probe.recorder = open_client("probe-record", record, &probe);
  const jack_nframes_t rate = jack_get_sample_rate(probe.player);
  probe.frames = (size_t)(options.seconds * rate);
  open_side(&probe.sent, probe.player, JackPortIsOutput, probe.frames);
  open_side(&probe.received, probe.recorder, JackPortIsInput, probe.frames);
  probe.ticks_out = add_port(probe.player, 0, JackPortIsOutput);
  probe.ticks_in = add_port(probe.recorder, 0, JackPortIsInput);
  make_noise(&probe.sent, probe.frames, options.seed);
  if (jack_activate(probe.player) || jack_activate(probe.recorder))
    errx(EXIT_FAILURE, "the server does not activate the clients");
  connect_all(&probe);
  if (options.calls_first)
    call_until_heard(&probe, rate / 2);
  if (options.freewheel && jack_set_freewheel(probe.player, 1))
    errx(EXIT_FAILURE, "the server does not freewheel");
  run(&probe);
  if (options.freewheel)
    jack_set_freewheel(probe.player, 0);
  jack_client_close(probe.player);
  jack_client_close(probe.recorder);
  if (atomic_load(&probe.lost))
    errx(EXIT_CYCLE_LOST, "the server lost a cycle");
  save(&probe.sent, options.sent_path, probe.frames, (int)rate);
  save(&probe.received, options.received_path, probe.frames, (int)rate);
  return EXIT_SUCCESS;
}
