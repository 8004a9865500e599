// SPDX-License-Identifier: ISC
// The main loop: everything that is not audio happens here, one thing at a time.
#include "live.h"

#include "base/numbers.h"
#include "common/console.h"
#include "common/osc_packet.h"
#include "events.h"
#include "osc.h"
#include "terminal.h"
#include "watch.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { TICK_NS = 200000000, TICKS_BETWEEN_WARNINGS = 50, FAREWELL_MS = 500 };

typedef enum { RUNNING, STOPPED, BROKEN } State;

typedef struct {
  const LiveOptions *options;
  Session session;
  Watch watch;
  Terminal terminal;
  int events, timer, osc;
  SharedPort tracker_port;
  bool has_told_of_stray;
  uint64_t misses_told;
  unsigned ticks_until_warning;
} Live;

static PinfoldStats stats_of(Live *live) {
  PinfoldStats stats;
  pinfold_stats(pinfold_player_engine(live->session.player), &stats);
  return stats;
}

static void show_status(const Live *live, const PinfoldStats *stats) {
  const Session *session = &live->session;
  const PinfoldMeters *meters = &session->meters;
  char line[192], head[48] = "";
  const PinfoldPose pose = listener_pose(&session->listener);
  if (session->listener.has_moved)
    (void)snprintf(head, sizeof head, "head %4.0f %3.0f %4.0f | ", pose.yaw, pose.pitch, pose.roll);
  (void)snprintf(line, sizeof line,
                 "%sin %5.1f  out %5.1f dB | call %4.0f us %3.0f%% | misses %" PRIu64
                 "  stand-ins %" PRIu64 "  xruns %u | %s%s%s",
                 head, 20 * log10f(meters->input_peak), 20 * log10f(meters->output_peak),
                 meters->worst_seconds * 1e6, meters->worst_share * 100.0, stats->misses,
                 stats->stand_ins, atomic_load(&session->stream.xruns),
                 pinfold_backend_name(stats->backend), session->bypass ? " bypass" : "",
                 meters->output_peak > 1 ? " CLIP" : "");
  console_status(line);
}

/// For a log, where there is no status line.
static void warn_of_misses(Live *live, uint64_t misses) {
  if (live->ticks_until_warning) {
    live->ticks_until_warning--;
  } else if (misses > live->misses_told) {
    console_say("warning: %" PRIu64 " missed deadlines so far", misses);
    live->misses_told = misses;
    live->ticks_until_warning = TICKS_BETWEEN_WARNINGS;
  }
}

static void connect_ports(Live *live) {
  Stream *stream = &live->session.stream;
  ports_connect(&stream->inputs, stream->client);
  ports_connect(&stream->outputs, stream->client);
}

static void tick(Live *live) {
  uint64_t ticks;
  if (read(live->timer, &ticks, sizeof ticks) != sizeof ticks)
    return;
  Session *session = &live->session;
  connect_ports(live);
  terminal_tick(&live->terminal);
  if (watch_due(&live->watch))
    pinfold_player_reload(session->player);
  else if (watch_retry_due(&live->watch, pinfold_player_loading(session->player)))
    session_retry(session);
  const PinfoldStats stats = stats_of(live);
  stream_set_latency(&session->stream, stats.latency);
  session_measure(session);
  warn_of_misses(live, stats.misses);
  if (!live->options->quiet)
    show_status(live, &stats);
}

static void follow_files(Live *live) {
  PinfoldReport *report = NULL;
  if (!pinfold_player_report(live->session.player, &report, NULL))
    watch_follow(&live->watch, report);
  pinfold_report_free(report);
}

static void notice_port(Stream *stream, jack_port_id_t id) {
  jack_port_t *port = jack_port_by_id(stream->client, id);
  if (port) {
    ports_notice(&stream->inputs, port);
    ports_notice(&stream->outputs, port);
  }
}

static State handle(Live *live, Event event) {
  switch (event.kind) {
  case EVENT_STOP:
    return STOPPED;
  case EVENT_SERVER_GONE:
    console_fail("the JACK server has gone");
    // jackd has more to say as it ends. If nobody listens it dies of SIGPIPE, and its place among
    // the machine's eight servers stays taken.
    poll(NULL, 0, FAREWELL_MS);
    return BROKEN;
  case EVENT_RATE:
    return session_follow_rate(&live->session) ? RUNNING : BROKEN;
  case EVENT_HANG_UP:
    if (terminal_has_hung_up(&live->terminal, event.value))
      return STOPPED;
    pinfold_player_reload(live->session.player);
    break;
  case EVENT_NEW_PORT:
    notice_port(&live->session.stream, event.value);
    break;
  case EVENT_NEWS:
    follow_files(live);
    break;
  }
  return RUNNING;
}

static void serve_tracker(Live *live) {
  char packet[PACKET_BYTES];
  const ssize_t size = shared_port_read(&live->tracker_port, packet, sizeof packet);
  if (live->tracker_port.source < 0)
    console_say("warning: another program has taken the tracker's port");
  if (size < 0 || listener_track(&live->session.listener, packet, (size_t)size) ||
      live->has_told_of_stray)
    return;
  live->has_told_of_stray = true;
  const int shown = *packet == '/' ? (int)MIN(size, 64) : 0;
  console_say(
      "warning: tracker: a message is malformed, or not of the kind that --tracker names%s%.*s",
      shown ? ": " : "", shown, packet);
}

static State serve(Live *live) {
  enum { EVENTS, WATCH, OSC, TRACKER, DOOR, TIMER, SOURCES };
  struct pollfd sources[SOURCES] = {[EVENTS] = {live->events, POLLIN, 0},
                                    [WATCH] = {live->watch.descriptor, POLLIN, 0},
                                    [OSC] = {live->osc, POLLIN, 0},
                                    [TRACKER] = {live->tracker_port.source, POLLIN, 0},
                                    [DOOR] = {live->tracker_port.door, POLLIN, 0},
                                    [TIMER] = {live->timer, POLLIN, 0}};
  poll(sources, SOURCES, -1);
  State state = RUNNING;
  for (Event event; state == RUNNING && events_next(&event);)
    state = handle(live, event);
  if (state != RUNNING)
    return state;
  if (sources[WATCH].revents)
    watch_read(&live->watch);
  if (sources[OSC].revents)
    osc_serve(live->osc, &live->session);
  if (sources[TRACKER].revents || sources[DOOR].revents)
    serve_tracker(live);
  if (sources[TIMER].revents)
    tick(live);
  return RUNNING;
}

/// The port of --osc takes a tracker's messages too, so it may be the same.
static bool open_tracker(Live *live) {
  const TrackerSetup *setup = &live->options->tracker;
  const UdpAddress *own = &setup->address, osc = udp_address_of(live->osc);
  const bool is_same = live->osc >= 0 && tracker_speaks_osc(setup->kind) && own->port == osc.port &&
                       (!*own->host || strcmp(own->host, osc.host) == 0);
  PinfoldError why;
  return !setup->kind || is_same || shared_port_open(&live->tracker_port, own, &why) ||
         FAILED("cannot listen to a tracker on %s:%u: %s", udp_host(own), own->port, why.message);
}

/// With port 0, the system chose.
static void announce_ports(const Live *live) {
  const UdpAddress osc = udp_address_of(live->osc);
  const UdpAddress *tracker = live->tracker_port.source >= 0 ? &live->tracker_port.address : &osc;
  if (live->osc >= 0)
    console_say("OSC on %s, UDP port %u", osc.host, osc.port);
  if (live->options->tracker.kind)
    console_say("tracker on %s, UDP port %u", udp_host(tracker), tracker->port);
}

static bool open_sources(Live *live) {
  const LiveOptions *options = live->options;
  const struct itimerspec period = {{.tv_nsec = TICK_NS}, {.tv_nsec = TICK_NS}};
  if ((live->events = events_open()) < 0 ||
      (live->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)) < 0 ||
      timerfd_settime(live->timer, 0, &period, NULL) != 0) {
    console_fail("cannot start: %s", strerror(errno));
    return false;
  }
  if (options->watch && !watch_open(&live->watch)) {
    console_fail("cannot watch %s: %s", options->ir.files[0], strerror(errno));
    return false;
  }
  return (!options->osc || (live->osc = osc_open(options)) >= 0) && open_tracker(live);
}

static bool run(Live *live) {
  Stream *stream = &live->session.stream;
  console_never_wait();
  events_catch_stop();
  follow_files(live);
  connect_ports(live);
  announce_ports(live);
  console_say("running as '%s': %u in, %u out, %u Hz, period %u",
              jack_get_client_name(stream->client), stream->inputs.count, stream->outputs.count,
              live->session.ir.rate, jack_get_buffer_size(stream->client));
  State state;
  while ((state = serve(live)) == RUNNING)
    continue;
  if (state == BROKEN)
    return false;
  const PinfoldStats stats = stats_of(live);
  console_say("stopped: back end %s, timing %s, %u reloads, %" PRIu64 " misses, %u xruns, %" PRIu64
              " stand-ins",
              pinfold_backend_name(stats.backend), pinfold_timing_name(stats.timing),
              atomic_load(&live->session.reloads), stats.misses, atomic_load(&stream->xruns),
              stats.stand_ins);
  return true;
}

bool live_run(const LiveOptions *options) {
  Live live = {.options = options,
               .watch.descriptor = -1,
               .terminal = terminal_open(),
               .timer = -1,
               .osc = -1,
               .tracker_port = SHARED_PORT_CLOSED};
  const bool good = open_sources(&live) && session_open(&live.session, options) && run(&live);
  session_close(&live.session);
  watch_close(&live.watch);
  terminal_close(&live.terminal);
  shared_port_close(&live.tracker_port);
  if (live.osc >= 0)
    close(live.osc);
  if (live.timer >= 0)
    close(live.timer);
  return good;
}
