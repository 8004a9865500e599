// SPDX-License-Identifier: ISC
// MP3 files: whole or refused, and with no word from the decoder on stderr.
#include "loading.h"

#include "support/scarcity.h"

#include <fcntl.h>
#include <sndfile.h>
#include <stdio.h>
#include <unistd.h>

/// Layer III, in a form that the headers of libsndfile before 1.1 can compile.
#define MP3 0x230082

enum { FRAMES = 20000, SAMPLES_IN_MPEG_FRAME = 1152 };

static char *encoded; ///< Its first MPEG frame is LAME's header, which states the length.
static size_t encoded_size;
static TestAudio decoded; ///< By libsndfile.

static int real_stderr;

static int catch_stderr(void **state) {
  (void)state;
  const int file = open(test_scratch_text("stderr", ""), O_WRONLY);
  real_stderr = dup(STDERR_FILENO);
  return dup2(file, STDERR_FILENO) < 0 || close(file) != 0;
}

static int nothing_was_printed(void **state) {
  (void)state;
  dup2(real_stderr, STDERR_FILENO);
  close(real_stderr);
  size_t size;
  char *printed = test_file_bytes(test_scratch("stderr"), &size);
  fputs(printed, stderr);
  free(printed);
  return size > 0;
}

/// Where the second MPEG frame starts. All start with the same two bytes.
static size_t header_size(void) {
  return (size_t)((char *)memmem(encoded + 2, encoded_size - 2, encoded, 2) - encoded);
}

/// Saves the encoded bytes from `first` on, with `tag_size` bytes of tags before and after them.
static const char *save_tagged(const char *name, size_t first, size_t tag_size) {
  // An ID3v2 tag of 20000 bytes, whose one comment has no text: libmpg123 would remark on that.
  static const char opening[] = "ID3\3\0\0\0\1\x1c\x16"
                                "COMM\0\0\0\5\0\0\0engx";
  const size_t size = encoded_size - first, closing = tag_size ? 128 : 0;
  char *bytes = test_zeros(tag_size + size + closing, 1);
  memcpy(bytes + tag_size, encoded + first, size);
  if (tag_size) {
    memcpy(bytes, opening, sizeof opening);
    memcpy(bytes + tag_size + size, "TAG", sizeof "TAG");
  }
  const char *path = test_scratch_bytes(name, bytes, tag_size + size + closing);
  free(bytes);
  return path;
}

static void assert_whole(const PinfoldIrOptions *options) {
  PinfoldIr *ir = must_load(options);
  assert_dimensions(ir, 2, 2, 2);
  assert_int_equal(ir->file_rate, 44100);
  for (uint32_t c = 0; c < 2; c++)
    assert_path(ir->filter, c, c, decoded.samples[c], FRAMES);
  pinfold_ir_free(ir);
}

static void a_whole_file_loads_under_any_name_and_tags(void **state) {
  (void)state;
  assert_whole(OPTIONS(save_tagged("plain.mp3", 0, 0)));
  assert_whole(OPTIONS(save_tagged("plain.irs", 0, 0)));
  assert_whole(OPTIONS(save_tagged("tagged.irs", 0, 20000)));
  assert_whole(OPTIONS(save_tagged("plain.mp3", 0, 0), .ir_format = PINFOLD_RAW_S16));
}

static void a_wav_file_may_wrap_it(void **state) {
  (void)state;
  char header[] = "RIFF....WAVEfmt \36\0\0\0\x55\0\2\0\x44\xac\0\0\0\0\0\0\x80\4\0\0"
                  "\14\0\1\0\2\0\0\0\x80\4\1\0\x71\5data....";
  const size_t size = sizeof header - 1 + encoded_size;
  memcpy(header + 4, &(uint32_t){(uint32_t)size - 8}, 4);
  memcpy(header + sizeof header - 5, &(uint32_t){(uint32_t)encoded_size}, 4);
  char *bytes = test_zeros(size, 1);
  memcpy(mempcpy(bytes, header, sizeof header - 1), encoded, encoded_size);
  assert_whole(OPTIONS(test_scratch_bytes("wrapped.wav", bytes, size)));
  must_refuse(OPTIONS(test_scratch_bytes("cut.wav", bytes, size / 2)), PINFOLD_BAD_FILE,
              "truncated");
  free(bytes);
}

static void a_file_that_states_no_length_loads_all_its_frames(void **state) {
  (void)state;
  for (size_t tag_size = 0; tag_size <= 20000; tag_size += 20000) {
    PinfoldIr *ir = must_load(OPTIONS(save_tagged("bare.mp3", header_size(), tag_size)));
    assert_true(ir->file_frames >= FRAMES && ir->file_frames % SAMPLES_IN_MPEG_FRAME == 0);
    pinfold_ir_free(ir);
  }
}

static const char *save_padded(size_t first, size_t zeros, bool is_tagged) {
  const size_t size = encoded_size - first;
  char *bytes = test_zeros(size + zeros + 128, 1);
  memcpy(bytes, encoded + first, size);
  memcpy(bytes + size + zeros, "TAG", sizeof "TAG");
  const char *path = test_scratch_bytes("padded.mp3", bytes, size + zeros + (is_tagged ? 128 : 0));
  free(bytes);
  return path;
}

static void zeros_may_fill_the_last_sector(void **state) {
  (void)state;
  static const size_t paddings[] = {1, 3, 4, 500, 4095};
  PinfoldIr *bare = must_load(OPTIONS(save_padded(header_size(), 0, false)));
  for (size_t p = 0; p < 2 * COUNT_OF(paddings); p++) {
    assert_whole(OPTIONS(save_padded(0, paddings[p / 2], p % 2)));
    PinfoldIr *padded = must_load(OPTIONS(save_padded(header_size(), paddings[p / 2], p % 2)));
    assert_int_equal(padded->file_frames, bare->file_frames);
    assert_part_of(padded->filter, bare->filter, 0);
    pinfold_ir_free(padded);
  }
  pinfold_ir_free(bare);
  must_refuse(OPTIONS(save_padded(header_size(), 10000, false)), PINFOLD_BAD_FILE, "truncated");
}

static void a_truncated_file_is_refused_wherever_it_ends(void **state) {
  (void)state;
  for (size_t size = 4; size < encoded_size; size += size < 3000 ? 1 : 97)
    must_refuse(OPTIONS(test_scratch_bytes("cut.mp3", encoded, size)), PINFOLD_BAD_FILE,
                "truncated");
  const char *bare = save_tagged("bare.mp3", header_size(), 0);
  cut_short(bare, 20);
  must_refuse(OPTIONS(bare), PINFOLD_BAD_FILE, "truncated");
}

static void a_hole_or_other_content_is_refused(void **state) {
  (void)state;
  for (size_t first = 0; first <= header_size(); first += header_size()) {
    const char *path = save_tagged("hole.mp3", first, 0);
    const int file = open(path, O_WRONLY);
    assert_int_equal(pwrite(file, (char[1500]){0}, 1500, (off_t)encoded_size / 2), 1500);
    close(file);
    must_refuse(OPTIONS(path), PINFOLD_BAD_FILE, "damaged");
  }
  static const char picture[2000] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
  must_refuse(OPTIONS(test_scratch_bytes("picture.mp3", picture, sizeof picture)), PINFOLD_BAD_FILE,
              "not audio");
}

static void another_format_behind_a_tag_or_the_name_is_not_mpeg(void **state) {
  (void)state;
  static const char tag[20] = "ID3\3\0\0\0\0\0\12";
  const char *path = test_scratch("flac.mp3");
  TestAudio audio = test_audio_silence(1, 2, 48000);
  audio.samples[0][1] = 0.5F;
  test_audio_write_as(&audio, path, SF_FORMAT_FLAC | SF_FORMAT_PCM_16);
  test_audio_free(&audio);
  size_t size;
  char *flac = test_file_bytes(path, &size), *tagged = test_zeros(sizeof tag + size, 1);
  memcpy(mempcpy(tagged, tag, sizeof tag), flac, size);
  const char *files[] = {path, test_scratch_bytes("tagged.flac", tagged, sizeof tag + size)};
  PinfoldIr *ir = must_load(&(PinfoldIrOptions){.files = files, .file_count = 2});
  assert_path(ir->filter, 0, 0, TAPS(0, 0.5F));
  assert_path(ir->filter, 1, 1, TAPS(0, 0.5F));
  pinfold_ir_free(ir);
  free(tagged);
  free(flac);
}

static void each_allocation_may_fail(void **state) {
  (void)state;
  const char *path = save_tagged("plain.mp3", 0, 0);
  bool failed = true;
  for (long turn = 0; failed; turn++) {
    PinfoldIr *ir;
    test_fail_after(turn);
    const PinfoldStatus status = pinfold_ir_load(OPTIONS(path), &ir, NULL);
    failed = test_stop_failing();
    assert_int_equal(status, failed ? PINFOLD_NO_MEMORY : PINFOLD_OK);
    pinfold_ir_free(ir);
  }
}

#define QUIET_TEST(test) cmocka_unit_test_setup_teardown(test, catch_stderr, nothing_was_printed)

int main(void) {
  const char *path = test_scratch("encoded.mp3");
  SNDFILE *trial =
      sf_open(path, SFM_WRITE, &(SF_INFO){.samplerate = 44100, .channels = 2, .format = MP3});
  if (!trial)
    test_skip_program("this libsndfile cannot write the MP3 file to test with");
  sf_close(trial);
  TestAudio audio = test_audio_noise(2, FRAMES, 44100, 1);
  test_audio_write_as(&audio, path, MP3);
  test_audio_free(&audio);
  encoded = test_file_bytes(path, &encoded_size);
  decoded = test_audio_read(path);
  const struct CMUnitTest tests[] = {
      QUIET_TEST(a_whole_file_loads_under_any_name_and_tags),
      QUIET_TEST(a_wav_file_may_wrap_it),
      QUIET_TEST(a_file_that_states_no_length_loads_all_its_frames),
      QUIET_TEST(zeros_may_fill_the_last_sector),
      QUIET_TEST(a_truncated_file_is_refused_wherever_it_ends),
      QUIET_TEST(a_hole_or_other_content_is_refused),
      QUIET_TEST(another_format_behind_a_tag_or_the_name_is_not_mpeg),
      QUIET_TEST(each_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
