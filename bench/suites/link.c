// SPDX-License-Identifier: ISC
// The link to the GPU, with no convolution.
#include "suites/suites.h"

#include "record.h"

#include <math.h>

enum {
  TRANSFER_SIZES = 13, ///< 4 bytes, 16, and so on to 64 MB.
  PIECE_SIZES = 9,     ///< 4 bytes, 8, and so on to 1024.
  DIRECTIONS = 2,
};

typedef struct {
  double seconds[TRANSFER_SIZES][DIRECTIONS][LINK_METHODS]; ///< To the GPU first.
  double scattered[PIECE_SIZES];                            ///< Bytes a second.
} Link;

static const char *const methods[LINK_METHODS] = {"pageable", "pinned", "zero-copy"};

static size_t transfer_bytes(size_t index) {
  return (size_t)4 << 2 * index;
}

static PinfoldStatus sweep(const void *task, void *result, PinfoldError *why) {
  const uint32_t device = *(const uint32_t *)task;
  Link *link = result;
  const struct GpuProbes *probes = machine_probes(why);
  PinfoldStatus status = probes ? PINFOLD_OK : PINFOLD_UNAVAILABLE;
  for (size_t size = 0; !status && size < TRANSFER_SIZES; size++)
    for (unsigned cell = 0; !status && cell < DIRECTIONS * LINK_METHODS; cell++) {
      const LinkMethod method = cell % LINK_METHODS;
      const unsigned direction = cell / LINK_METHODS;
      status = probes->transfer(device, method, direction == 0, transfer_bytes(size),
                                &link->seconds[size][direction][method], why);
      child_progress();
    }
  for (unsigned size = 0; !status && size < PIECE_SIZES; size++) {
    status = probes->scattered_reads(device, 4u << size, &link->scattered[size], why);
    child_progress();
  }
  return status;
}

static void publish_transfers(Session *session, const Link *link) {
  session_say(session, "%10s  %-53s %s", "", "to the GPU: us and GB/s",
              "from the GPU: us and GB/s");
  fprintf(session->table, "%10s", "bytes");
  for (unsigned cell = 0; cell < DIRECTIONS * LINK_METHODS; cell++)
    fprintf(session->table, " %17s", methods[cell % LINK_METHODS]);
  fputc('\n', session->table);
  for (size_t size = 0; size < TRANSFER_SIZES; size++) {
    const double bytes = (double)transfer_bytes(size);
    fprintf(session->table, "%10.0f", bytes);
    for (unsigned cell = 0; cell < DIRECTIONS * LINK_METHODS; cell++) {
      const double seconds = link->seconds[size][cell / LINK_METHODS][cell % LINK_METHODS];
      fprintf(session->table, " %9.1f %7.3f", seconds * 1e6, bytes / seconds / 1e9);
      session_record(session, "transfers",
                     json_pack("{so ss ss so so}", "bytes", record_number(bytes), "method",
                               methods[cell % LINK_METHODS], "direction",
                               cell < LINK_METHODS ? "to_gpu" : "from_gpu", "us",
                               record_number(seconds * 1e6), "bytes_per_second",
                               record_number(bytes / seconds)));
    }
    fputc('\n', session->table);
  }
}

static void publish_scattered(Session *session, const Link *link) {
  session_say(session, "\nScattered reads of mapped host memory\n%10s %10s %16s", "bytes", "GB/s",
              "million reads/s");
  double best = 0;
  for (unsigned size = 0; size < PIECE_SIZES; size++) {
    const double rate = link->scattered[size];
    session_say(session, "%10u %10.2f %16.1f", 4u << size, rate / 1e9, rate / (4u << size) / 1e6);
    session_record(
        session, "scattered_reads",
        json_pack("{si so}", "bytes", 4 << size, "bytes_per_second", record_number(rate)));
    best = fmax(best, rate);
  }
  unsigned useful = 0;
  while (useful + 1 < PIECE_SIZES && link->scattered[useful] < best / 2)
    useful++;
  session_say(session, "The smallest read that gets half of the best rate is %u bytes.",
              4u << useful);
}

static PinfoldStatus read_card(const void *task, void *result, PinfoldError *why) {
  const struct GpuProbes *probes = machine_probes(why);
  return probes ? probes->read_bandwidth(*(const uint32_t *)task, result, why)
                : PINFOLD_UNAVAILABLE;
}

double measure_bandwidth(Session *session) {
  double rate = NAN;
  PinfoldError why;
  if (child_run(read_card, &session->request->settings.device, &rate, sizeof rate, &why)) {
    session_fail(session, "the card's bandwidth", &why);
    return NAN;
  }
  session_say(session, "The card reads its own memory at %.0f GB/s.", rate / 1e9);
  json_t *gpu = json_object_get(json_object_get(session->document, "machine"), "gpu");
  json_object_set_new(gpu, "read_bytes_per_second", record_number(rate));
  return rate;
}

void run_link(Session *session) {
  session_section(session, "link",
                  "The link: cudaMemcpy from pageable and pinned memory, against zero-copy");
  Link link = {0};
  PinfoldError why;
  if (child_run(sweep, &session->request->settings.device, &link, sizeof link, &why)) {
    session_fail(session, "the link", &why);
    return;
  }
  publish_transfers(session, &link);
  publish_scattered(session, &link);
  measure_bandwidth(session);
}
