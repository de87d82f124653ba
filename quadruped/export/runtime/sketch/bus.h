#pragma once
#include <Wire.h>

#include "robot.h"

// ---- The I2C bus

void start_bus() {
  Wire.begin();
  Wire.setClock(400000);
#ifdef TWCR                         // only the classic AVR's Wire has this
  Wire.setWireTimeout(2000, true);  // or a loose wire would hang the sketch, with the robot in mid-stride
#endif
}

// Returns whether the chip answered.
GAIT_SHARED bool write_bytes(uint8_t address, const uint8_t *bytes, uint8_t count) {
  Wire.beginTransmission(address);
  for (uint8_t i = 0; i < count; i++) Wire.write(bytes[i]);
  return Wire.endTransmission() == 0;
}

GAIT_SHARED bool write_register(uint8_t address, uint8_t place, uint8_t value) {
  const uint8_t message[] = {place, value};
  return write_bytes(address, message, sizeof message);
}
