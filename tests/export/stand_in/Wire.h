// A Wire with no setWireTimeout. A PCA9685 answers on it, and nothing else does.
#pragma once
#include <Arduino.h>

static struct {
  uint8_t address;
  void begin() {}
  void setClock(uint32_t) {}
  void beginTransmission(uint8_t to) { address = to; }
  size_t write(uint8_t) { return 1; }
  uint8_t endTransmission() {
    pulse_count += address == 0x40;
    return address == 0x40 ? 0 : 2;
  }
  uint8_t requestFrom(uint8_t, size_t) { return 0; }
  int read() { return -1; }
} Wire;
