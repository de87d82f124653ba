#pragma once
#include "bus.h"

// ---- Pulses from a PCA9685
// Channels 0 to 15 are on the board at 0x40, 16 to 31 on the one at 0x41, and so on.

const uint8_t FIRST_ADDRESS = 0x40, BOARD_CHANNELS = 16;
const uint8_t MODE_REGISTER = 0x00, FIRST_CHANNEL_REGISTER = 0x06, ALL_OFF_REGISTER = 0xFD, PRESCALE_REGISTER = 0xFE;
const uint8_t ASLEEP = 0x10, AUTO_INCREMENT = 0x20;
const uint16_t FULLY_OFF = 0x1000;
const int CYCLES_PER_TICK = PCA9685_CLOCK_MHZ * FRAME_US / 4096 + 0.5f;
const int HALF_TICK_US = 3;

// A board keeps its pulses while the Arduino restarts, so they are turned off first. Returns whether all answer.
bool start_servos() {
  start_bus();
  uint8_t started = 0;  // a bit for each board
  for (int joint = 0; joint < GAIT_JOINTS; joint++) {
    uint8_t board = uint8_t(servos[joint].channel) / BOARD_CHANNELS;
    uint8_t address = FIRST_ADDRESS + board;
    if (bitRead(started, board)) continue;
    bitSet(started, board);
    if (!write_register(address, ALL_OFF_REGISTER, highByte(FULLY_OFF))) return false;
    write_register(address, MODE_REGISTER, ASLEEP);
    write_register(address, PRESCALE_REGISTER, CYCLES_PER_TICK - 1);
    write_register(address, MODE_REGISTER, AUTO_INCREMENT);
  }
  delayMicroseconds(500);  // for the oscillator
  return true;
}

// The nearest whole number of the board's ticks that is within the servo's ends.
uint16_t width_ticks(int joint) {
  int width_us = constrain(pulses_us[joint], servos[joint].min_us + HALF_TICK_US, servos[joint].max_us - HALF_TICK_US);
  return width_us * (PCA9685_CLOCK_MHZ / CYCLES_PER_TICK) + 0.5f;
}

void send_pulses() {
  for (int joint = 0; joint < GAIT_JOINTS; joint++) {
    uint8_t channel = servos[joint].channel;
    uint8_t place = FIRST_CHANNEL_REGISTER + 4 * (channel % BOARD_CHANNELS);
    uint16_t off = pulses_us[joint] == LIMP_US ? FULLY_OFF : width_ticks(joint);
    const uint8_t message[] = {place, 0, 0, lowByte(off), highByte(off)};
    write_bytes(FIRST_ADDRESS + channel / BOARD_CHANNELS, message, sizeof message);
  }
}
