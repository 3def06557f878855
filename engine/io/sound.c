/* WAV and FLAC, through libsndfile. Full scale is -1 to 1. */
#include "base/optional.h"
#include "io/formats.h"
#include "io/pieces.h"

#ifdef SONAME
#include <inttypes.h>
#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <unistd.h>

// clang-format off
#define FUNCTIONS(M) \
  M(sf_open_fd) M(sf_open_virtual) M(sf_close) M(sf_error) M(sf_strerror) M(sf_command) \
  M(sf_read_float) M(sf_read_double) M(sf_write_double) \
  M(sf_write_int) M(sf_get_chunk_iterator) M(sf_get_chunk_size) M(sf_current_byterate)
// clang-format on

typedef struct Sound {
  FUNCTIONS(OPTIONAL_POINTER)
  clune_context *context;
  SNDFILE *file;
  SF_INFO info;
} Sound;

enum {
  CHUNK_SAMPLES = 1 << 14,
  MOST_CHANNELS = 1024,
  MOST_FLAC_CHANNELS = 8,
  MOST_FLAC_RATE = 655350
};

/* Programs that write to a pipe cannot go back, and put at least this for the length. */
static const unsigned unknown_length = 0x7fff0000;

static clune_status load_sndfile(Sound *sound) {
  static const char *const names[] = {FUNCTIONS(OPTIONAL_NAME) NULL};
  static const OptionalLibrary library = {SONAME, "the package libsndfile1", names};
  return optional_load(&library, sound, &sound->context->error);
}

/* libsndfile quietly takes what there is of a WAV file that was cut short. */
static int64_t promised_frames(const Sound *sound) {
  SF_CHUNK_INFO chunk = {"data", 4};
  SF_CHUNK_ITERATOR *found = sound->sf_get_chunk_iterator(sound->file, &chunk);
  int frame_bytes = sound->sf_current_byterate(sound->file) / sound->info.samplerate;
  int coding = sound->info.format & SF_FORMAT_SUBMASK;
  if (found && coding <= SF_FORMAT_ALAW && frame_bytes > 0 &&
      sound->sf_get_chunk_size(found, &chunk) == 0 && chunk.datalen < unknown_length)
    return chunk.datalen / (unsigned)frame_bytes;
  return sound->info.frames == SF_COUNT_MAX ? 0 : sound->info.frames;
}

/* Memory is taken as samples come, never on the header's word. */
static clune_status read_samples(const Sound *sound, const char *path, clune_dtype dtype,
                                 Text *samples) {
  Error *error = &sound->context->error;
  void *chunk = malloc(CHUNK_SAMPLES * sizeof(double));
  if (!chunk) return FAIL_NO_MEMORY(error);
  sf_count_t most = CHUNK_SAMPLES - CHUNK_SAMPLES % sound->info.channels, got = 0;
  uint64_t limit = sound->context->settings.memory_limit;
  int code = 0;
  do {
    got = dtype == CLUNE_FLOAT64 ? sound->sf_read_double(sound->file, chunk, most)
                                 : sound->sf_read_float(sound->file, chunk, most);
    code = sound->sf_error(sound->file);
    text_add_bytes(samples, chunk, (size_t)got * dtype_size(dtype));
  } while (got > 0 && !code && !samples->failed && samples->length <= limit);
  free(chunk);
  TRY(text_check(samples, error));
  if (samples->length > limit)
    return FAIL(error, CLUNE_DEVICE_MEMORY, "'%s' unpacks to more than the memory_limit", path);
  if (!code) return CLUNE_OK;
  return FAIL(error, CLUNE_FILE, "'%s' is truncated or damaged: %s", path,
              sound->sf_strerror(sound->file));
}

static clune_status read_sound(const Sound *sound, const char *path, clune_dtype dtype,
                               Text *samples, clune_array **result) {
  int64_t promised = promised_frames(sound), channels = sound->info.channels;
  clune_dtype read_as = dtype_needs_float64(dtype) ? CLUNE_FLOAT64 : CLUNE_FLOAT32;
  TRY(read_samples(sound, path, read_as, samples));
  int64_t frames = (int64_t)(samples->length / dtype_size(read_as)) / channels;
  if (frames < promised)
    return FAIL(&sound->context->error, CLUNE_FILE,
                "'%s' is truncated: its header promises %" PRId64 " frames, and it has %" PRId64,
                path, promised, frames);
  clune_array *array = NULL;
  TRY(clune_from_host(sound->context, &(clune_shape){2, {frames, channels}}, read_as,
                      text_string(samples), &array));
  clune_status status =
      dtype == read_as ? clune_view(array, result) : clune_astype(array, dtype, result);
  clune_array_release(array);
  return status;
}

clune_status sound_load(clune_context *context, const char *path, clune_dtype dtype,
                        clune_contents *contents) {
  if (dtype == CLUNE_AUTO) dtype = CLUNE_FLOAT32;
  if (!dtype_is_inexact(dtype))
    return INVALID(context, "a sound loads as floats from -1 to 1, which %s cannot hold",
                   dtype_name(dtype));
  Sound sound = {.context = context};
  TRY(load_sndfile(&sound));
  int descriptor = -1;
  uint64_t size = 0;
  TRY(file_open_regular(path, &descriptor, &size, &context->error));
  sound.file = sound.sf_open_fd(descriptor, SFM_READ, &sound.info, SF_TRUE);
  if (!sound.file)
    return FAIL(&context->error, CLUNE_FILE, "'%s' cannot be read as sound: %s", path,
                sound.sf_strerror(NULL));
  Text samples = {0};
  clune_status status = read_sound(&sound, path, dtype, &samples, contents->arrays);
  contents->rate = sound.info.samplerate;
  text_free(&samples);
  sound.sf_close(sound.file);
  return status;
}

static sf_count_t seek_output(sf_count_t offset, int whence, void *writer) {
  return file_seek(writer, offset, whence);
}

static sf_count_t tell_output(void *writer) {
  return file_seek(writer, 0, SEEK_CUR);
}

static sf_count_t measure_output(void *writer) {
  int64_t here = tell_output(writer), length = file_seek(writer, 0, SEEK_END);
  return file_seek(writer, here, SEEK_SET) < 0 ? 0 : length;
}

static sf_count_t write_output(const void *bytes, sf_count_t length, void *writer) {
  file_write(writer, bytes, (size_t)length);
  return ((FileWriter *)writer)->failure ? 0 : length;
}

/* libsndfile takes whole frames, which a piece of the array need not end with. */
typedef struct Output {
  Sound sound;
  clune_dtype dtype;
  int coding;
  size_t count;
  union {
    double doubles[CHUNK_SAMPLES];
    int integers[CHUNK_SAMPLES];
  };
} Output;

static bool keeps_floats(const Output *output) {
  return output->coding == SF_FORMAT_FLOAT || output->coding == SF_FORMAT_DOUBLE;
}

static void flush(Output *output) {
  const Sound *sound = &output->sound;
  if (keeps_floats(output))
    sound->sf_write_double(sound->file, output->doubles, (sf_count_t)output->count);
  else
    sound->sf_write_int(sound->file, output->integers, (sf_count_t)output->count);
  output->count = 0;
}

/* In the high bits of 32. Floats are clamped to 24 bits, with NaN as silence. */
static int full_scale(clune_scalar sample, clune_dtype dtype) {
  if (dtype_is_integer(dtype)) return (int)sample.integer * (dtype == CLUNE_INT16 ? 1 << 16 : 1);
  if (isnan(sample.real)) return 0;
  return (int)lround(fmin(fmax(sample.real * 0x1p23, -0x1p23), 0x1p23 - 1)) * (1 << 8);
}

static clune_status write_samples(void *data, void *elements, size_t count) {
  Output *output = data;
  size_t most = CHUNK_SAMPLES - CHUNK_SAMPLES % (size_t)output->sound.info.channels;
  for (size_t i = 0, size = dtype_size(output->dtype); i < count; i++) {
    clune_scalar sample = clune_scalar_load(output->dtype, (char *)elements + i * size);
    if (keeps_floats(output))
      output->doubles[output->count++] = sample.real;
    else
      output->integers[output->count++] = full_scale(sample, output->dtype);
    if (output->count == most) flush(output);
  }
  return CLUNE_OK;
}

static clune_status check_sound(const clune_array *array, bool flac, int64_t rate) {
  clune_context *context = array->context;
  const clune_shape *shape = &array->layout.shape;
  int most = flac ? MOST_FLAC_CHANNELS : MOST_CHANNELS;
  if (shape->ndim < 1 || shape->ndim > 2 ||
      (shape->ndim == 2 && (shape->dims[1] < 1 || shape->dims[1] > most)))
    return INVALID(context, "a sound has shape {frames} or {frames, 1 to %d channels}, got %s",
                   most, shape_text(shape).text);
  if (flac && !shape->dims[0])
    return INVALID(context, "a .flac file needs at least one frame: save it as .wav");
  if (dtype_kind(array->dtype) != CLUNE_KIND_FLOAT && array->dtype != CLUNE_INT16 &&
      (flac || array->dtype != CLUNE_INT32))
    return INVALID(context, "a sound holds floats from -1 to 1, int16, or in .wav int32; got %s",
                   dtype_name(array->dtype));
  if (!rate) return INVALID(context, "a sound needs its frames a second: pass rate = 44100, say");
  int fastest = flac ? MOST_FLAC_RATE : INT32_MAX / (MOST_CHANNELS / 8);
  if (rate < 1 || rate > fastest)
    return INVALID(context, "option 'rate' must be from 1 to %d, got %" PRId64, fastest, rate);
  return CLUNE_OK;
}

static int choose_coding(clune_dtype dtype, bool flac) {
  if (dtype == CLUNE_INT16) return SF_FORMAT_PCM_16;
  if (flac) return SF_FORMAT_PCM_24;
  if (dtype == CLUNE_INT32) return SF_FORMAT_PCM_32;
  return dtype == CLUNE_FLOAT64 ? SF_FORMAT_DOUBLE : SF_FORMAT_FLOAT;
}

static clune_status write_sound(Output *output, FileWriter *writer, clune_array *array) {
  static SF_VIRTUAL_IO stream = {measure_output, seek_output, NULL, write_output, tell_output};
  Sound *sound = &output->sound;
  TRY(load_sndfile(sound));
  sound->file = sound->sf_open_virtual(&stream, SFM_WRITE, &sound->info, writer);
  clune_status status = CLUNE_OK;
  if (sound->file) {
    /* That chunk has the time in it, and equal arrays should give equal files. */
    sound->sf_command(sound->file, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
    status = pieces_read(array, write_samples, output);
    flush(output);
  }
  /* The commit reports a failed write. */
  if (!status && !writer->failure && (!sound->file || sound->sf_error(sound->file)))
    status = FAIL(&sound->context->error, CLUNE_FILE, "cannot write '%s': %s", writer->path.bytes,
                  sound->sf_strerror(sound->file));
  if (sound->file) sound->sf_close(sound->file);
  return status;
}

clune_status sound_save(FileWriter *writer, Format format, clune_array *array, int64_t rate) {
  bool flac = format == FORMAT_FLAC;
  TRY(check_sound(array, flac, rate));
  const clune_shape *shape = &array->layout.shape;
  Output *output = calloc(1, sizeof *output);
  if (!output) return NO_MEMORY(array->context);
  /* A plain WAV file counts its bytes in 32 bits. */
  bool long_form = (uint64_t)clune_array_size(array) > unknown_length / 8;
  output->dtype = array->dtype;
  output->coding = choose_coding(array->dtype, flac);
  output->sound.context = array->context;
  output->sound.info = (SF_INFO){.samplerate = (int)rate,
                                 .channels = shape->ndim == 2 ? (int)shape->dims[1] : 1,
                                 .format = output->coding | (flac        ? SF_FORMAT_FLAC
                                                             : long_form ? SF_FORMAT_RF64
                                                                         : SF_FORMAT_WAV)};
  clune_status status = write_sound(output, writer, array);
  free(output);
  return status;
}
#else
clune_status sound_load(clune_context *context, const char *path, clune_dtype dtype,
                        clune_contents *contents) {
  (void)path, (void)dtype, (void)contents;
  return optional_missing("the package libsndfile1-dev", &context->error);
}

clune_status sound_save(FileWriter *writer, Format format, clune_array *array, int64_t rate) {
  (void)writer, (void)format, (void)rate;
  return sound_load(array->context, NULL, CLUNE_AUTO, NULL);
}
#endif
