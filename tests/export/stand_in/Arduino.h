// Stands in for the core of an Uno R4, an ESP32, a Pico or a Nano Every, with what each is documented to do.
// The sketch's serial port is standard input and output, and each look at the clock takes a microsecond.
#pragma once
#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LOW, HIGH, OUTPUT };
#define PSTR(text) (text)
#define pgm_read_byte(address) (*(const unsigned char *)(address))
#define strcmp_P strcmp
#define constrain(value, low, high) ((value) < (low) ? (low) : (value) > (high) ? (high) : (value))
#define lowByte(word) ((uint8_t)(word))
#define highByte(word) ((uint8_t)((word) >> 8))
#define bitRead(value, bit) ((value) >> (bit) & 1)
#define bitSet(value, bit) ((value) |= 1UL << (bit))

static unsigned long clock_us, pulse_count;
inline unsigned long micros() { return ++clock_us; }
inline void delayMicroseconds(unsigned us) { clock_us += us; }
inline void noInterrupts() {}
inline void interrupts() {}
inline void pinMode(uint8_t, uint8_t) {}

inline void digitalWrite(uint8_t pin, uint8_t level) {
#if defined(ESP32)
  if ((pin >= 6 && pin <= 11) || pin >= 34) abort();  // its flash, and those that only read
#elif defined(ARDUINO_ARCH_RP2040)
  if (pin > 28 || (pin >= 23 && pin <= 25)) abort();  // not brought out
#else
  if (pin > 19) abort();
#endif
  pulse_count += level;
}

static struct {
  void begin(unsigned long) {}
  int available() { return 0; }
  int availableForWrite() { return 0; }  // as on an Uno R4 WiFi
  int read() { return getchar(); }
  size_t write(uint8_t letter) { return putchar(letter) != EOF; }
} Serial;

void setup();
void loop();

int main() {
  setup();
  while (clock_us < 4000000) loop();
  printf("%lu\n", pulse_count);
}
