/*
 * A C89 program that uses libalcon2009 as the contest's kit does.
 *
 * usage: kit_program LEVEL WIDTH HEIGHT < PIXELS
 * PIXELS is the raw RGB picture, followed at level 1 by the raw mask. It prints an ALCON results file.
 */
#include <assert.h>
#include <limits.h>

#include "alcon2009.h"

static unsigned char *read_bytes(size_t length) {
    unsigned char *bytes = malloc(length);
    assert(bytes && fread(bytes, 1, length, stdin) == length);
    return bytes;
}

static void check_bad_arguments(void) {
    static const int sizes[][2] = {{0, 1}, {1, 0}, {-1, -1}, {INT_MIN, 1}, {INT_MAX, INT_MAX}, {65536, 65536}};
    unsigned char pixel[3] = {255, 255, 255};
    object *none;
    size_t i;
    int n;

    for (i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        assert((n = 7, !my_alg_level1(pixel, pixel, sizes[i][0], sizes[i][1], &n)) && n == 0);
        assert((n = 7, !my_alg_level2(pixel, sizes[i][0], sizes[i][1], &n)) && n == 0);
        assert((n = 7, !my_alg_level3(pixel, sizes[i][0], sizes[i][1], &n)) && n == 0);
    }
    assert((n = 7, !my_alg_level1(pixel, NULL, 1, 1, &n)) && n == 0);
    assert((n = 7, !my_alg_level1(NULL, pixel, 1, 1, &n)) && n == 0);
    assert((n = 7, !my_alg_level2(NULL, 1, 1, &n)) && n == 0);
    assert((n = 7, !my_alg_level3(NULL, 1, 1, &n)) && n == 0);
    assert(!my_alg_level3(pixel, 1, 1, NULL));

    n = 7;
    none = my_alg_level3(pixel, 1, 1, &n);
    assert(none && n == 0);
    free(none);
}

int main(int argc, char **argv) {
    int level, width, height, n, i;
    unsigned char *image, *mask = NULL;
    object *found;

    assert(argc == 4 && sizeof(object) == 6 * sizeof(int));
    level = atoi(argv[1]), width = atoi(argv[2]), height = atoi(argv[3]);
    check_bad_arguments();

    image = read_bytes((size_t)3 * width * height);
    if (level == 1) {
        mask = read_bytes((size_t)width * height);
        found = my_alg_level1(image, mask, width, height, &n);
    } else {
        found = (level == 2 ? my_alg_level2 : my_alg_level3)(image, width, height, &n);
    }
    printf("%d\n", n);
    for (i = 0; i < n; i++) {
        printf("%d %d %d %d %d %d\n", found[i].x1, found[i].y1, found[i].x2, found[i].y2, found[i].label, found[i].rep);
    }
    free(found);
    free(mask);
    free(image);
    return 0;
}
