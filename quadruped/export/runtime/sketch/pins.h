#pragma once
#include "robot.h"

// ---- Pulses on pins
// All are under way at once, which leaves most of a frame for the gait. They begin in the order of their widths, a
// little apart, so that no two edges come close.

#if defined(ESP32) && !FOR_ESP32
#error "Pins 6 to 11 of an ESP32 are its flash. Export the sketch with --board esp32."
#endif

const uint16_t TICKS_PER_US = 2;
const uint16_t STAGGER_TICKS = 50;
const uint16_t QUIET_TICKS = 26;  // before an edge, for which interrupts wait
const int EDGE_ERROR_US = 3;

#if defined(TCNT1) && F_CPU == 16000000L  // the timer of an Uno, a Nano or a Mega is finer than micros()
uint16_t ticks() { return TCNT1; }
void start_clock() {
  TCCR1A = 0;
  TCCR1B = _BV(CS11);
}
#else
uint16_t ticks() { return TICKS_PER_US * micros(); }
void start_clock() {}
#endif

bool start_servos() {
  start_clock();
  for (int joint = 0; joint < GAIT_JOINTS; joint++) {
    digitalWrite(servos[joint].pin, LOW);
    pinMode(servos[joint].pin, OUTPUT);
  }
  return true;
}

// Returns the tick at which it was made.
uint16_t edge(uint8_t pin, uint8_t level, uint16_t due) {
  while ((int16_t)(due - ticks()) > (int16_t)QUIET_TICKS) continue;
  noInterrupts();
  uint16_t now;
  do now = ticks();
  while ((int16_t)(due - now) > 0);
  digitalWrite(pin, level);
  interrupts();
  return now;
}

void send_pulses() {
  uint8_t pins[GAIT_JOINTS];
  uint16_t widths[GAIT_JOINTS], ends[GAIT_JOINTS];
  int count = 0;
  uint16_t start = ticks() + 2 * GAIT_JOINTS * GAIT_JOINTS + 40 * GAIT_JOINTS;  // by when any order is sorted
  for (int joint = 0; joint < GAIT_JOINTS; joint++) {
    if (pulses_us[joint] == LIMP_US) continue;
    const GaitServo *servo = &servos[joint];
    uint16_t width = TICKS_PER_US * constrain(pulses_us[joint], servo->min_us + EDGE_ERROR_US, servo->max_us - EDGE_ERROR_US);
    int place = count++;
    for (; place > 0 && widths[place - 1] > width; place--) {
      widths[place] = widths[place - 1];
      pins[place] = pins[place - 1];
    }
    widths[place] = width;
    pins[place] = servo->pin;
  }
  for (int place = 0; place < count; place++) ends[place] = edge(pins[place], HIGH, start + place * STAGGER_TICKS) + widths[place];
  for (int place = 0; place < count; place++) edge(pins[place], LOW, ends[place]);
}
