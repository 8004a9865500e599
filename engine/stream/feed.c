// SPDX-License-Identifier: ISC
#include "stream/feed.h"

#include "base/samples.h"

/// From here on, fetching the ring's lines to overwrite them takes longer than one fence does.
static bool is_wide(const Inlet *inlet) {
  return inlet->channel_count > 2 * CHANNELS_AHEAD;
}

static const float *source_of(const Inlet *inlet, const History *history, const float *first,
                              uint32_t channel) {
  return first + (inlet->channels ? inlet->channels[channel] : channel) * history->channel_stride;
}

/// Copies frames that lie in one block to `to`, where channel 0 of the inlet wants them.
static void copy_channels(const Inlet *inlet, float *to, const History *history, uint64_t frame,
                          size_t frames) {
  const float *from = history_at(history, frame);
  const size_t stride = inlet->ring.channel_stride;
  if (!is_wide(inlet)) {
    for (uint32_t c = 0; c < inlet->channel_count; c++)
      samples_copy(to + c * stride, source_of(inlet, history, from, c), frames);
    return;
  }
  for (uint32_t c = 0; c < inlet->channel_count; c++) {
    if (c + CHANNELS_AHEAD < inlet->channel_count)
      samples_prefetch(source_of(inlet, history, from, c + CHANNELS_AHEAD), frames);
    samples_send(to + c * stride, source_of(inlet, history, from, c), frames);
  }
  samples_finish_sending();
}

/// The first frame that would overwrite input of an unfinished job.
static uint64_t room_until(Feed *feed, uint64_t wanted) {
  const uint64_t ring_frames = (uint64_t)feed->inlet.ring.slots * feed->inlet.ring.slot_frames;
  for (uint32_t l = 0; l < feed->lane_count; l++) {
    LaneDriver *driver = &feed->lanes[l];
    // The counter is written across the bus, so it is read only when the old value will not do.
    if (((driver->completed - 1) << driver->shift) + ring_frames < wanted) {
      const uint64_t room = ((lane_refresh(driver) - 1) << driver->shift) + ring_frames;
      wanted = MIN(wanted, room);
    }
  }
  return wanted;
}

static void fill_inlet(Feed *feed, const History *history, uint64_t end) {
  const Inlet *inlet = &feed->inlet;
  const uint32_t slot_frames = inlet->ring.slot_frames;
  while (feed->fed < end) {
    const size_t run = MIN(end - feed->fed, slot_frames - (feed->fed & (slot_frames - 1)));
    copy_channels(inlet, ring_at(&inlet->ring, feed->fed), history, feed->fed, run);
    if (inlet->windowed)
      copy_channels(inlet, ring_at(&inlet->ring, feed->fed + slot_frames) - slot_frames, history,
                    feed->fed, run);
    feed->fed += run;
  }
}

void feed_advance(Feed *feed, const History *history, uint64_t end, uint64_t most) {
  if (feed->inlet.channel_count)
    fill_inlet(feed, history, room_until(feed, MIN(end, feed->fed + most)));
  else
    feed->fed = end;
  for (uint32_t l = 0; l < feed->lane_count; l++)
    lane_submit(&feed->lanes[l], feed->fed >> feed->lanes[l].shift);
}

void feed_prefetch(const Feed *feed, uint32_t frames) {
  const Inlet *inlet = &feed->inlet;
  if (is_wide(inlet))
    return;
  for (uint32_t c = 0; c < MIN(inlet->channel_count, CHANNELS_AHEAD); c++)
    samples_prefetch(ring_at(&inlet->ring, feed->fed) + c * inlet->ring.channel_stride, frames);
}

static void open_block(HeadFeed *head, const History *history, uint64_t start) {
  const Inlet *inlet = head->driver.lane->inlet;
  const uint32_t size = inlet->ring.slot_frames;
  copy_channels(inlet, inlet->ring.samples - size, history, start - size, size);
  head->written = start;
}

void head_feed_request(HeadFeed *head, const History *history, uint64_t end) {
  const Inlet *inlet = head->driver.lane->inlet;
  const uint32_t size = inlet->ring.slot_frames;
  const uint64_t start = (end - 1) & ~(uint64_t)(size - 1);
  if (head->written < start)
    open_block(head, history, start);
  // What lies beyond the fill cannot reach the frames that are read, but for its rounding error.
  if (head->written == start && end - start < size)
    for (uint32_t c = 0; c < inlet->channel_count; c++)
      samples_clear(inlet->ring.samples + c * inlet->ring.channel_stride, size);
  copy_channels(inlet, ring_at(&inlet->ring, head->written), history, head->written,
                end - head->written);
  // A full slot is of no use to the next block.
  head->written = end - start < size ? end : 0;
  lane_submit(&head->driver, head->driver.submitted + 1);
}
