/*
 * The main program round an entrant's my_alg.c, compiled with -DALCON_LEVEL=1, 2 or 3.
 *
 * usage: PROGRAM WIDTH HEIGHT < PIXELS
 * PIXELS is the raw RGB picture, followed at level 1 by the raw mask. The answer is one line of JSON.
 */
#define _POSIX_C_SOURCE 200809L
#include <time.h>
#include <unistd.h>

#include "alcon2009.h"

static void fail(const char *reason) {
    fprintf(stderr, "%s\n", reason);
    exit(1);
}

static unsigned char *read_bytes(size_t length) {
    unsigned char *bytes = malloc(length);
    if (!bytes || fread(bytes, 1, length, stdin) != length) fail("cannot read the pixels");
    return bytes;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
    int width = argc == 3 ? atoi(argv[1]) : 0, height = argc == 3 ? atoi(argv[2]) : 0;
    size_t pixels = (size_t)width * (size_t)height;
    unsigned char *image = read_bytes(3 * pixels);
#if ALCON_LEVEL == 1
    unsigned char *mask = read_bytes(pixels);
#endif
    FILE *answer = fdopen(dup(STDOUT_FILENO), "w");
    object *found;
    int count = 0, i;
    double start, seconds;

    /* The kit lets an entry print what it likes, so that must not mix with the answer. */
    if (!answer || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) fail("cannot open the output");

    start = now();
#if ALCON_LEVEL == 1
    found = my_alg_level1(image, mask, width, height, &count);
#elif ALCON_LEVEL == 2
    found = my_alg_level2(image, width, height, &count);
#else
    found = my_alg_level3(image, width, height, &count);
#endif
    seconds = now() - start;
    if (count < 0) fail("n_object is negative");
    if (count > 0 && !found) fail("n_object is above 0, but the result is NULL");

    /* Whole nanoseconds, since the entry may have set a locale with a decimal comma. */
    fprintf(answer, "{\"seconds\":%.0fe-9,\"objects\":[", seconds * 1e9);
    for (i = 0; i < count; i++) {
        fprintf(answer, "%s{\"label\":%d,\"representative\":%s,\"box\":[%d,%d,%d,%d]}", i ? "," : "", found[i].label,
                found[i].rep ? "true" : "false", found[i].x1, found[i].y1, found[i].x2, found[i].y2);
    }
    fprintf(answer, "]}\n");
    return fclose(answer) != 0;
}
