/* The C interface of the ALCON 2009 contest. It is valid C89 and C++. */
#ifndef ALCON2009_H
#define ALCON2009_H

#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One found object. (x1, y1) and (x2, y2) are the first and last pixel inside its box. */
typedef struct object {
    int label; /* shared by the copies of a kind */
    int rep;   /* 1 for the one representative of a label, else 0 */
    int x1;
    int y1;
    int x2;
    int y2;
} object;

/*
 * `image` is RGB, three bytes a pixel, row by row. `mask` is one byte a pixel, with the objects in
 * black. Each function returns an array from malloc, which the caller frees, and stores its length
 * in `*n_object`.
 *
 * In libalcon2009 the pixels are only read, and calls may come from several threads at once.
 * A null pointer or a bad size gives NULL and a length of 0.
 */

/* Two kinds on any ground, with a mask. */
object *my_alg_level1(unsigned char *image, unsigned char *mask, int width, int height, int *n_object);

/* Two kinds that lie apart on a plain ground. */
object *my_alg_level2(unsigned char *image, int width, int height, int *n_object);

/* Any number of kinds, which may overlap and be dirty or damaged. */
object *my_alg_level3(unsigned char *image, int width, int height, int *n_object);

#ifdef __cplusplus
}
#endif

#endif
