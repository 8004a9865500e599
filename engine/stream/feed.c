// SPDX-License-Identifier: ISC
#include "stream/feed.h"

#include "base/hot.h"
#include "base/samples.h"

/// The channels that are copied, and how far apart they go.
typedef struct {
  const uint8_t *inputs; ///< NULL for all of them.
  uint32_t count;
  size_t stride;
} Channels;

/// From here on, fetching the ring's lines to overwrite them takes longer than one fence does.
static bool is_wide(uint32_t channels) {
  return channels > 2 * CHANNELS_AHEAD;
}

static const float *source_of(const Channels *channels, const History *history, const float *first,
                              uint32_t c) {
  return first + (channels->inputs ? channels->inputs[c] : c) * history->channel_stride;
}

/// Copies frames that lie in one block to `to`, where the first channel wants them.
HOT static void copy_channels(const Channels *channels, float *to, const History *history,
                              uint64_t frame, size_t frames) {
  const float *from = history_at(history, frame);
  if (!is_wide(channels->count)) {
    for (uint32_t c = 0; c < channels->count; c++)
      samples_copy(to + c * channels->stride, source_of(channels, history, from, c), frames);
    return;
  }
  for (uint32_t c = 0; c < channels->count; c++) {
    if (c + CHANNELS_AHEAD < channels->count)
      samples_prefetch(source_of(channels, history, from, c + CHANNELS_AHEAD), frames);
    samples_send(to + c * channels->stride, source_of(channels, history, from, c), frames);
  }
  samples_finish_sending();
}

static void clear_channels(const Channels *channels, float *to, size_t frames) {
  for (uint32_t c = 0; c < channels->count; c++)
    samples_clear(to + c * channels->stride, frames);
}

HOT void feed_ring(const Ring *ring, const History *history, uint64_t first, uint64_t end) {
  const Channels channels = {NULL, history->channels, ring->channel_stride};
  for (size_t run; first < end; first += run) {
    run = MIN(end - first, ring->segment_frames - (first & (ring->segment_frames - 1)));
    copy_channels(&channels, ring_at(ring, first), history, first, run);
  }
}

HOT void feed_prefetch(const Ring *ring, const History *history, uint64_t first, uint32_t frames) {
  if (is_wide(history->channels))
    return;
  for (size_t c = 0; c < MIN(history->channels, CHANNELS_AHEAD); c++)
    samples_prefetch(ring_at(ring, first) + c * ring->channel_stride, frames);
}

HOT void feed_window(HeadWindow *window, const History *history) {
  const uint32_t size = window->geometry->partition;
  const Channels channels = {window->geometry->inputs, window->geometry->input_count,
                             2 * (size_t)size};
  const uint64_t end = atomic_load_explicit(&history->end, memory_order_relaxed);
  const uint64_t start = (end - 1) & ~(uint64_t)(size - 1);
  if (window->written <= start) {
    if (start > atomic_load_explicit(&history->begin, memory_order_relaxed))
      copy_channels(&channels, window->samples, history, start - size, size);
    else
      clear_channels(&channels, window->samples, size);
    // What lies beyond the fill cannot reach the frames that are read, but for its rounding error.
    if (end - start < size)
      clear_channels(&channels, window->samples + size, size);
    window->written = start;
  }
  copy_channels(&channels, window->samples + size + (window->written - start), history,
                window->written, end - window->written);
  window->written = end;
}
