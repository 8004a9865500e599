// SPDX-License-Identifier: ISC
// Audio and raw files: by content, unclipped, and refused when bad.
#include "loading.h"

#include <sndfile.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const int containers[] = {SF_FORMAT_WAV,  SF_FORMAT_WAVEX, SF_FORMAT_RF64, SF_FORMAT_W64,
                                 SF_FORMAT_AIFF, SF_FORMAT_CAF,   SF_FORMAT_AU,   SF_FORMAT_FLAC};

static void content_decides_and_not_the_name(void **state) {
  (void)state;
  static const char *const names[] = {"a.irs", "a.txt", "a.raw", "a.conf", "a"};
  TestAudio audio = test_audio_silence(2, 3, 96000);
  audio.samples[1][2] = -0.25F;
  for (size_t c = 0; c < COUNT_OF(containers); c++) {
    const char *path = test_scratch(names[c % COUNT_OF(names)]);
    test_audio_write_as(&audio, path, containers[c] | SF_FORMAT_PCM_24);
    PinfoldIr *ir = must_load(OPTIONS(path, .ir_format = PINFOLD_RAW_F64, .ir_rate = 44100));
    assert_path(ir->filter, 1, 1, TAPS(0, 0, -0.25F));
    assert_int_equal(ir->file_rate, 96000);
    assert_int_equal(pinfold_filter_rate(ir->filter), 96000);
    pinfold_ir_free(ir);
  }
  test_audio_free(&audio);
}

static void floats_are_neither_clipped_nor_normalised(void **state) {
  (void)state;
  PinfoldIr *ir = must_load(OPTIONS(save_taps("loud.wav", 48000, TAPS(0.25F, -7.5F, 0))));
  assert_path(ir->filter, 0, 0, TAPS(0.25F, -7.5F, 0));
  assert_int_equal(ir->warning_count, 0);
  assert_true(ir->in_memory);
  pinfold_ir_free(ir);
}

static void raw_samples_in_each_format(void **state) {
  (void)state;
  static const struct {
    const char *name;
    PinfoldRawFormat format;
    const char *bytes;
    size_t size;
  } files[] = {
      {"a.raw", PINFOLD_RAW_F32, "\0\0\0\xbf\0\0\x80\x3e", 8},
      {"a.pcm", PINFOLD_RAW_NONE, "\0\0\0\xbf\0\0\x80\x3e", 8},
      {"a.dbl", PINFOLD_RAW_NONE, "\0\0\0\0\0\0\xe0\xbf\0\0\0\0\0\0\xd0\x3f", 16},
      {"b.pcm", PINFOLD_RAW_S16, "\0\xc0\0\x20", 4},
      {"a.bin", PINFOLD_RAW_S24, "\0\0\xc0\0\0\x20", 6},
      {"a.raw", PINFOLD_RAW_S24IN32, "\0\0\xc0\0\0\0\x20\0", 8},
      {"a.raw", PINFOLD_RAW_S24IN32, "\0\0\xc0\xff\0\0\x20\0", 8},
      {"a.raw", PINFOLD_RAW_S32, "\0\0\0\xc0\0\0\0\x20", 8},
  };
  for (size_t f = 0; f < COUNT_OF(files); f++) {
    const char *path = test_scratch_bytes(files[f].name, files[f].bytes, files[f].size);
    PinfoldIr *ir = must_load(OPTIONS(path, .ir_format = files[f].format, .rate = 44100));
    assert_path(ir->filter, 0, 0, TAPS(-0.5F, 0.25F));
    assert_int_equal(ir->file_rate, 0);
    pinfold_ir_free(ir);
  }
}

static void raw_samples_that_look_like_a_header(void **state) {
  (void)state;
  const char *path = test_scratch_bytes("mark.raw", "\xff\xfe\x31\0", 4); // A BOM, or MPEG's sync.
  PinfoldIr *ir = must_load(OPTIONS(path, .ir_format = PINFOLD_RAW_S16));
  assert_path(ir->filter, 0, 0, TAPS(-257 / 32768.0F, 49 / 32768.0F));
  pinfold_ir_free(ir);
}

static void raw_samples_need_their_format(void **state) {
  (void)state;
  const double taps[] = {0.1, 0.7, 0.3, 0.9, 0.123456};
  const char *path = test_scratch_bytes("doubles.raw", taps, sizeof taps);
  must_refuse(OPTIONS(path), PINFOLD_BAD_FILE, "--ir-format");
  must_refuse(OPTIONS(path, .ir_format = PINFOLD_RAW_S24), PINFOLD_BAD_FILE, "whole number");
  must_refuse(OPTIONS(path, .ir_format = PINFOLD_RAW_F32), PINFOLD_BAD_FILE, "check --ir-format");
}

static void what_is_no_audio_is_refused(void **state) {
  (void)state;
  must_refuse(OPTIONS(test_scratch("missing.wav")), PINFOLD_IO_ERROR, "No such file");
  must_refuse(OPTIONS(test_scratch_text("empty.wav", "")), PINFOLD_BAD_FILE, "empty");
  must_refuse(OPTIONS(test_scratch_bytes("picture.au", "\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 16)),
              PINFOLD_BAD_FILE, "not audio");
  must_refuse(OPTIONS(test_scratch_text("page.wav", "<html>\n<p>Not found</p>\n</html>\n")),
              PINFOLD_BAD_FILE, "is text");
  must_refuse(OPTIONS(test_scratch_bytes("head.wav", "RIFF\x24\0\0\0WAVEfm", 14)), PINFOLD_BAD_FILE,
              "cannot be read");
  must_refuse(OPTIONS(save("none.wav", test_audio_silence(1, 0, 48000))), PINFOLD_BAD_FILE,
              "no samples");
  assert_int_equal(mkdir(test_scratch("folder.wav"), 0700), 0);
  must_refuse(OPTIONS(test_scratch("folder.wav")), PINFOLD_IO_ERROR, "folder, not");
  assert_int_equal(mkfifo(test_scratch("pipe.wav"), 0600), 0);
  must_refuse(OPTIONS(test_scratch("pipe.wav")), PINFOLD_IO_ERROR, "a pipe");
}

static void nan_and_infinity_are_refused(void **state) {
  (void)state;
  must_refuse(OPTIONS(save_taps("nan.wav", 48000, TAPS(1, 0, NAN))), PINFOLD_BAD_FILE,
              "NaN or an infinity at frame 2");
  const char *files[] = {save_numbered("good.wav", 1, 1),
                         save_taps("inf.wav", 44100, TAPS(INFINITY))};
  must_refuse(&(PinfoldIrOptions){.files = files, .file_count = 2}, PINFOLD_BAD_FILE,
              "inf.wav: channel 1");
}

static void truncated_files_are_refused(void **state) {
  (void)state;
  TestAudio audio = test_audio_noise(2, 20000, 48000, 1);
  const char *path = test_scratch("cut");
  for (size_t c = 0; c < COUNT_OF(containers); c++) {
    test_audio_write_as(&audio, path, containers[c] | SF_FORMAT_PCM_16);
    cut_short(path, 100);
    must_refuse(OPTIONS(path), PINFOLD_BAD_FILE, "truncated");
    must_refuse(OPTIONS(path, .memory_limit = 1), PINFOLD_BAD_FILE, "truncated");
  }
  test_audio_free(&audio);
}

static void truncated_files_of_rarer_formats_are_refused(void **state) {
  (void)state;
  static const int formats[] = {
      SF_FORMAT_VOC | SF_FORMAT_PCM_16,  SF_FORMAT_MAT4 | SF_FORMAT_PCM_16,
      SF_FORMAT_MAT5 | SF_FORMAT_DOUBLE, SF_FORMAT_NIST | SF_FORMAT_PCM_24,
      SF_FORMAT_AVR | SF_FORMAT_PCM_16,  SF_FORMAT_MPC2K | SF_FORMAT_PCM_16,
      SF_FORMAT_SDS | SF_FORMAT_PCM_24,  SF_FORMAT_WVE | SF_FORMAT_ALAW};
  const char *path = test_scratch("cut");
  for (uint32_t channels = 1; channels <= 2; channels++) {
    TestAudio audio = test_audio_noise(channels, 20000, 8000, 1);
    for (size_t f = 0; f < COUNT_OF(formats); f++) {
      if (!sf_format_check(
              &(SF_INFO){.samplerate = 8000, .channels = (int)channels, .format = formats[f]}))
        continue;
      test_audio_write_as(&audio, path, formats[f]);
      pinfold_ir_free(must_load(OPTIONS(path)));
      cut_short(path, 100);
      must_refuse(OPTIONS(path), PINFOLD_BAD_FILE, "truncated");
    }
    test_audio_free(&audio);
  }
}

static void a_sample_dump_with_a_bad_packet_is_refused(void **state) {
  (void)state;
  TestAudio audio = test_audio_noise(1, 2000, 8000, 1);
  const char *path = test_scratch("dump.sds");
  test_audio_write_as(&audio, path, SF_FORMAT_SDS | SF_FORMAT_PCM_16);
  test_audio_free(&audio);
  size_t size;
  char *bytes = test_file_bytes(path, &size);
  *(char *)memrchr(bytes, 0xf0, size) = 1;
  must_refuse(OPTIONS(test_scratch_bytes("dump.sds", bytes, size)), PINFOLD_BAD_FILE, "damaged");
  free(bytes);
}

/// The bytes from the start of the file's last Ogg page.
static off_t last_page_size(const char *path) {
  size_t size;
  char *bytes = test_file_bytes(path, &size);
  size_t page = size - 4;
  while (memcmp(bytes + page, "OggS", 4) != 0)
    page--;
  free(bytes);
  return (off_t)(size - page);
}

static void an_ogg_stream_must_have_its_last_page(void **state) {
  (void)state;
  static const int codecs[] = {SF_FORMAT_VORBIS, SF_FORMAT_OPUS};
  TestAudio audio = test_audio_noise(1, 150000, 48000, 1);
  const char *path = test_scratch("cut.ogg");
  for (size_t c = 0; c < COUNT_OF(codecs); c++) {
    test_audio_write_as(&audio, path, SF_FORMAT_OGG | codecs[c]);
    PinfoldIr *ir = must_load(OPTIONS(path));
    assert_int_equal(pinfold_filter_length(ir->filter), audio.frames);
    pinfold_ir_free(ir);
    cut_short(path, last_page_size(path));
    must_refuse(OPTIONS(path), PINFOLD_BAD_FILE, "truncated");
    cut_short(path, 100);
    must_refuse(OPTIONS(path), PINFOLD_BAD_FILE, "truncated");
  }
  test_audio_free(&audio);
}

/// Takes the length out of a FLAC file's header, as an encoder that writes to a pipe leaves it.
static void forget_length(const char *path) {
  FILE *file = fopen(path, "r+b");
  assert_true(file && fseek(file, 22, SEEK_SET) == 0 && fwrite("\0\0\0", 4, 1, file) == 1 &&
              fclose(file) == 0);
}

static void a_flac_file_of_no_stated_length_is_measured(void **state) {
  (void)state;
  TestAudio audio = test_audio_noise(2, 20000, 48000, 1);
  const char *path = test_scratch("piped.flac");
  test_audio_write_as(&audio, path, SF_FORMAT_FLAC | SF_FORMAT_PCM_16);
  forget_length(path);
  PinfoldIr *ir = must_load(OPTIONS(path));
  assert_int_equal(pinfold_filter_length(ir->filter), audio.frames);
  pinfold_ir_free(ir);
  test_audio_free(&audio);
  cut_short(path, 100);
  must_refuse(OPTIONS(path), PINFOLD_BAD_FILE, "truncated");
}

/// Its paths would fit, but where it is not measured to its end, nothing says where they start.
static void a_packed_file_too_long_to_measure_is_refused(void **state) {
  (void)state;
  static const short silence[65536];
  SF_INFO info = {.samplerate = 48000, .channels = 1, .format = SF_FORMAT_FLAC | SF_FORMAT_PCM_16};
  const char *path = test_scratch("endless.flac");
  SNDFILE *file = sf_open(path, SFM_WRITE, &info);
  for (size_t frames = 0; frames <= PINFOLD_MAX_TAPS; frames += COUNT_OF(silence))
    assert_int_equal(sf_writef_short(file, silence, COUNT_OF(silence)), COUNT_OF(silence));
  sf_close(file);
  forget_length(path);
  must_refuse(OPTIONS(path, .layout = PINFOLD_LAYOUT_PACKED, .inputs = 2), PINFOLD_TOO_LARGE,
              "the limit");
}

/// A mono 16-bit WAV file that declares `size` bytes of samples, and has one sample of 0.5.
static const char *save_declaring(const char *name, uint32_t size) {
  char bytes[] = "RIFF....WAVEfmt \20\0\0\0\1\0\1\0\x80\xbb\0\0\0\x77\1\0\2\0\20\0data....\0\x40";
  const uint32_t whole = size == UINT32_MAX ? size : size + 36;
  memcpy(bytes + 4, &whole, 4);
  memcpy(bytes + 40, &size, 4);
  return test_scratch_bytes(name, bytes, sizeof bytes - 1);
}

static void truncation_is_seen_behind_many_tags(void **state) {
  (void)state;
  SF_INFO info = {.samplerate = 48000, .channels = 1, .format = SF_FORMAT_WAV | SF_FORMAT_PCM_16};
  const char *path = test_scratch("tagged.wav");
  SNDFILE *file = sf_open(path, SFM_WRITE, &info);
  char tag[1000] = {0};
  memset(tag, 'a', sizeof tag - 1);
  for (int kind = SF_STR_TITLE; kind <= SF_STR_COMMENT; kind++)
    assert_int_equal(sf_set_string(file, kind, tag), 0);
  assert_int_equal(sf_writef_float(file, (float[100]){0.5F}, 100), 100);
  sf_close(file);
  pinfold_ir_free(must_load(OPTIONS(path)));
  cut_short(path, 20);
  must_refuse(OPTIONS(path), PINFOLD_BAD_FILE, "truncated");
}

static void a_file_written_to_a_pipe_is_whole(void **state) {
  (void)state;
  const uint32_t placeholders[] = {UINT32_MAX, 0x7ffff000};
  for (size_t i = 0; i < COUNT_OF(placeholders); i++) {
    PinfoldIr *ir = must_load(OPTIONS(save_declaring("piped.wav", placeholders[i])));
    assert_path(ir->filter, 0, 0, TAPS(0.5F));
    pinfold_ir_free(ir);
  }
}

static void limits_are_held(void **state) {
  (void)state;
  const uint32_t size = 2 * (PINFOLD_MAX_TAPS + 1);
  const char *sparse = save_declaring("long.wav", size);
  assert_int_equal(truncate(sparse, 44 + size), 0);
  must_refuse(OPTIONS(sparse), PINFOLD_TOO_LARGE, "the limit is 67108864");
  must_refuse(OPTIONS(save_numbered("wide.wav", 257, 1), .inputs = 1), PINFOLD_TOO_LARGE, "256");
  must_refuse(OPTIONS(save_taps("slow.wav", 7999, TAPS(1))), PINFOLD_BAD_FILE, "7999 Hz");
  must_refuse(OPTIONS(save_taps("fast.wav", 768001, TAPS(1))), PINFOLD_BAD_FILE, "768001 Hz");
  const char *path = save_taps("one.wav", 8000, TAPS(1));
  must_refuse(OPTIONS(path, .inputs = 257), PINFOLD_TOO_LARGE, "256");
  must_refuse(OPTIONS(path, .rate = 1), PINFOLD_BAD_ARGUMENT, "1 Hz");
  must_refuse(OPTIONS(path, .ir_rate = 1), PINFOLD_BAD_ARGUMENT, "1 Hz");
  must_refuse(OPTIONS(save("grows.wav", test_audio_silence(1, 800000, 8000)), .rate = 768000),
              PINFOLD_TOO_LARGE, "the limit");
  PinfoldIr *ir = must_load(OPTIONS(path, .inputs = 256));
  assert_dimensions(ir, 256, 256, 256);
  pinfold_ir_free(ir);
}

static void silence_and_b_format_are_warned_of(void **state) {
  (void)state;
  const char *path = test_scratch("room.amb");
  SF_INFO info = {.samplerate = 48000, .channels = 4, .format = SF_FORMAT_WAVEX | SF_FORMAT_FLOAT};
  SNDFILE *file = sf_open(path, SFM_WRITE, &info);
  sf_command(file, SFC_WAVEX_SET_AMBISONIC, NULL, SF_AMBISONIC_B_FORMAT);
  assert_int_equal(sf_writef_float(file, (float[4]){0}, 1), 1);
  sf_close(file);
  PinfoldIr *ir = must_load(OPTIONS(path));
  assert_true(has_warning(ir, "marked as B-format"));
  assert_true(has_warning(ir, "every tap is zero"));
  pinfold_ir_free(ir);
  ir = must_load(OPTIONS(path, .inputs = 1));
  assert_false(has_warning(ir, "B-format"));
  pinfold_ir_free(ir);
}

static void an_impossible_level_is_refused(void **state) {
  (void)state;
  must_refuse(OPTIONS(save_taps("vast.wav", 48000, TAPS(1, 1e30F))), PINFOLD_BAD_FILE,
              "an impossible value at frame 1");
}

static void s24le_is_what_the_samples_show(void **state) {
  (void)state;
  enum { COUNT = 96 }; // Either size divides by three and by four.
  float taps[COUNT];
  unsigned char bytes[4 * COUNT];
  test_noise_ir(taps, COUNT, 20, 1);
  PinfoldRawFormat format;
  assert_int_equal(pinfold_raw_format_parse("S24_LE", &format, NULL), PINFOLD_OK);
  for (size_t width = 3; width <= 4; width++) {
    for (size_t i = 0; i < COUNT; i++) {
      const int32_t sample = (int32_t)lrintf(taps[i] * 0x1p23F);
      taps[i] = (float)sample * 0x1p-23F;
      memcpy(bytes + i * width, &sample, width);
    }
    PinfoldIr *ir =
        must_load(OPTIONS(test_scratch_bytes("24.raw", bytes, width * COUNT), .ir_format = format));
    assert_path(ir->filter, 0, 0, taps, COUNT);
    pinfold_ir_free(ir);
  }
  must_refuse(
      OPTIONS(test_scratch_bytes("24.raw", (char[12]){0, 0, 0x40}, 12), .ir_format = format),
      PINFOLD_BAD_FILE, "three bytes or four");
}

static void a_long_path_loads_and_keeps_its_cause(void **state) {
  (void)state;
  char name[3000] = "";
  for (char *end = name; end < name + 2000; *end++ = '/') {
    end = (char *)memset(end, 'a', 200) + 200;
    assert_int_equal(mkdir(test_scratch(name), 0700), 0);
  }
  memcpy(strchr(name, '\0'), "ir.wav", sizeof "ir.wav");
  const char *path = save_numbered("short.wav", 1, 100), *deep = test_scratch(name);
  assert_int_equal(rename(path, deep), 0);
  pinfold_ir_free(must_load(OPTIONS(deep)));
  cut_short(deep, 20);
  PinfoldIr *ir;
  PinfoldError why;
  assert_int_equal(pinfold_ir_load(OPTIONS(deep), &ir, &why), PINFOLD_BAD_FILE);
  assert_non_null(strstr(why.message, "a/ir.wav: truncated"));
}

/// Its header keeps the low 32 bits of the size.
static void a_wav_file_past_four_gigabytes_is_not_cut(void **state) {
  (void)state;
  const char *path = save_declaring("wrapped.wav", 2);
  assert_int_equal(truncate(path, 46 + (INT64_C(1) << 32)), 0);
  must_refuse(OPTIONS(path), PINFOLD_TOO_LARGE, "2147483649 taps");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(content_decides_and_not_the_name),
      cmocka_unit_test(floats_are_neither_clipped_nor_normalised),
      cmocka_unit_test(raw_samples_in_each_format),
      cmocka_unit_test(raw_samples_that_look_like_a_header),
      cmocka_unit_test(raw_samples_need_their_format),
      cmocka_unit_test(what_is_no_audio_is_refused),
      cmocka_unit_test(nan_and_infinity_are_refused),
      cmocka_unit_test(truncated_files_are_refused),
      cmocka_unit_test(truncated_files_of_rarer_formats_are_refused),
      cmocka_unit_test(a_sample_dump_with_a_bad_packet_is_refused),
      cmocka_unit_test(an_ogg_stream_must_have_its_last_page),
      cmocka_unit_test(a_flac_file_of_no_stated_length_is_measured),
      cmocka_unit_test(a_packed_file_too_long_to_measure_is_refused),
      cmocka_unit_test(truncation_is_seen_behind_many_tags),
      cmocka_unit_test(a_file_written_to_a_pipe_is_whole),
      cmocka_unit_test(limits_are_held),
      cmocka_unit_test(silence_and_b_format_are_warned_of),
      cmocka_unit_test(an_impossible_level_is_refused),
      cmocka_unit_test(s24le_is_what_the_samples_show),
      cmocka_unit_test(a_long_path_loads_and_keeps_its_cause),
      cmocka_unit_test(a_wav_file_past_four_gigabytes_is_not_cut),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
