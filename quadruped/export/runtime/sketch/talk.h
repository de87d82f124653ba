#pragma once
#include "frames.h"

// ---- Talking

const uint8_t LETTER_US = 100;  // at 115200 baud, and a little more
const uint8_t UNTOLD = 0xFF;

uint8_t told_mode = UNTOLD;

// Print with this, and not with Serial, which holds up the frames when its buffer is full. It goes by the clock,
// since some boards do not say how full that is.
GAIT_SHARED void say_letter(char letter) {
  uint16_t began_us = micros();
  do keep_frames();
  while (uint16_t(micros() - began_us) < LETTER_US);
  Serial.write(uint8_t(letter));
}

GAIT_SHARED void say(const char *text_in_flash) {
  while (char letter = pgm_read_byte(text_in_flash++)) say_letter(letter);
}

GAIT_SHARED void end_line() { say(PSTR("\r\n")); }

GAIT_SHARED void say_line(const char *text_in_flash) {
  say(text_in_flash);
  end_line();
}

// One of the texts that follow each other, each with its 0.
GAIT_SHARED const char *nth_text(const char *texts_in_flash, int place) {
  while (place) place -= !pgm_read_byte(texts_in_flash++);
  return texts_in_flash;
}

void say_digits(unsigned long units, int8_t decimals) {
  if (units >= 10 || decimals > 0) say_digits(units / 10, decimals - 1);
  if (decimals == 1) say_letter('.');
  say_letter('0' + units % 10);
}

// Serial's own way with numbers takes too much of a Nano's flash.
GAIT_SHARED void say_number(float value, int8_t decimals) {
  if (value < 0) say_letter('-');
  for (int8_t place = 0; place < decimals; place++) value *= 10;
  say_digits(fabs(value) + 0.5f, decimals);
}

GAIT_SHARED void refuse(const char *cause_in_flash) {
  say(PSTR("error: "));
  say_line(cause_in_flash);
}

void tell_changes() {
  if (mode != told_mode) {
    told_mode = mode;
    say_line(nth_text(PSTR("limp\0waking\0standing\0walking\0calibrating"), mode));
  }
#if HAS_IMU
  static uint8_t told_imu = IMU_LEARNING;
  if (imu_state != told_imu) {
    told_imu = imu_state;
    say(PSTR("imu: "));
    say_line(nth_text(PSTR("no answer, going on without it\0keep still\0not upright, check imu_up\0ready"), told_imu));
  }
#endif
}
