#pragma once
#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __AVR__ /* keep the tables out of the scarce RAM, and the code small */
#include <avr/pgmspace.h>
#define GAIT_IN_FLASH PROGMEM
#define GAIT_COPY memcpy_P
#define GAIT_READ(table, index) pgm_read_float(&(table)[index])
#define GAIT_READ_INTEGER(table, index) \
    (sizeof *(table) == 1 ? (int8_t)pgm_read_byte(&(table)[index]) : (int16_t)pgm_read_word(&(table)[index]))
#define GAIT_SHARED static __attribute__((noinline, noclone, unused))
#else
#define GAIT_IN_FLASH
#define GAIT_COPY memcpy
#define GAIT_READ(table, index) ((table)[index])
#define GAIT_READ_INTEGER GAIT_READ
#define GAIT_SHARED static inline
#endif

/* From the servo file. A pin or a channel that it lacks is -1. */
typedef struct {
    int pin, channel, direction, centre_us, min_us, max_us;
    float centre_deg, us_per_deg;
} GaitServo;
