#pragma once
#include "serial.h"

const unsigned long LISTENING_US = 18000;  // into a frame; a command that is read later would delay the next

void setup() {
  Serial.begin(115200);
  GAIT_COPY(servos, GAIT_SERVOS, sizeof servos);
  gait_reset(&state);
#if HAS_IMU
  start_bus();
  start_imu();
#endif
  start_servos();
  frame_began_us = micros();
}

void loop() {
  keep_frames();
  tell_changes();
  if (micros() - frame_began_us < LISTENING_US) read_letter();
}
