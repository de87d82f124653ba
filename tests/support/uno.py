"""Compiling a sketch as the Arduino IDE does, and running it in simavr."""

import subprocess
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from helpers import ROOT, need

ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr")
CORE, WIRE = ARDUINO / "cores/arduino", ARDUINO / "libraries/Wire/src"
FLAGS = [
    "-mmcu=atmega328p",
    "-DF_CPU=16000000L",
    "-DDECIMAL_DIG=9",
    "-Os",
    "-flto",
    "-ffunction-sections",
    "-fdata-sections",
]
FLAGS += [f"-I{folder}" for folder in (CORE, WIRE, ARDUINO / "variants/standard")]
CPP_FLAGS = ["-std=gnu++11", "-fno-exceptions", "-fno-threadsafe-statics"]
CORE_FILES = (
    "main.cpp wiring.c wiring_digital.c hooks.c abi.cpp Print.cpp Stream.cpp HardwareSerial.cpp HardwareSerial0.cpp"
)
BYTE_US = 87  # at 115200 baud


class Recording(NamedTuple):
    pulses: dict  # by pin or channel: rows of the time in s and the width in us, which is 0 for a limp channel
    said: list  # the time in s and the text of each line
    ram_bytes: int

    def widths_at(self, wires, times_s):
        """The last pulse that each wire had, or 0."""
        rows = [np.vstack([(-1, 0), self.pulses.get(wire, np.zeros((0, 2)))]) for wire in wires]
        return np.array([row[np.searchsorted(row[:, 0], times_s) - 1, 1] for row in rows]).T


class Uno:
    def __init__(self, folder):
        self.compiler = need("avr-gcc")
        need("/usr/include/simavr/sim_avr.h", is_program=False)
        self.folder = folder
        self.simulator = folder / "uno"
        subprocess.run([need("gcc"), "-O2", ROOT / "tests/export/uno.c", "-lsimavr", "-o", self.simulator], check=True)
        self.core = self._objects(CORE / name for name in CORE_FILES.split())
        self.wire = self._objects([WIRE / "Wire.cpp", WIRE / "utility/twi.c"])

    def _objects(self, sources):
        objects = []
        for source in sources:
            objects.append(self.folder / f"{source.name}.o")
            language = CPP_FLAGS if source.suffix == ".cpp" else []
            subprocess.run([self.compiler, *FLAGS, *language, "-w", "-c", source, "-o", objects[-1]], check=True)
        return objects

    def compile(self, sketch, closed_loop=0):
        """The program, and the bytes of flash that it takes."""
        program = Path(sketch).with_suffix(".elf")
        objects = self.core + (self.wire if "Wire.h" in Path(sketch).read_text() else [])
        flags = [*FLAGS, *CPP_FLAGS, f"-DCLOSED_LOOP={closed_loop}", "-Wall", "-Werror", "-Wl,--gc-sections"]
        subprocess.run([self.compiler, *flags, *objects, "-x", "c++", sketch, "-o", program, "-lm"], check=True)
        code, data = subprocess.check_output(["avr-size", program], text=True).splitlines()[1].split()[:2]
        return program, int(code) + int(data)

    def run(self, program, script, seconds):
        """`script` has a time in s and a line for each command."""
        lines, free_us = [], 0
        for time_s, text in sorted(script, key=lambda command: command[0]):
            for byte in (text if isinstance(text, bytes) else text.encode()) + b"\n":
                free_us = max(free_us + BYTE_US, 1e6 * time_s)
                lines.append(f"{free_us} {byte}\n")
        printed = subprocess.check_output([self.simulator, program, str(seconds)], input="".join(lines), text=True)
        events = defaultdict(list)
        for kind, *numbers in (line.split() for line in printed.splitlines() if line[1:2] == " "):
            events[kind].append([float(number) for number in numbers])
        pulses = defaultdict(list)
        for time_us, wire, width_us in _pca9685_pulses(events["I"]) if events["I"] else events["P"]:
            pulses[wire].append((time_us / 1e6, width_us))
        return Recording(
            {wire: np.array(rows) for wire, rows in pulses.items()}, _lines(events["S"]), events["R"][0][1]
        )


def _pca9685_pulses(writes):
    """From the chip's registers, as its datasheet has them."""
    boards = defaultdict(lambda: {0x00: 0x11, 0xFE: 0x1E})
    for time_us, *numbers in writes:
        address, register, *values = map(int, numbers)
        registers = boards[address]
        is_asleep = registers[0x00] & 0x10
        assert register != 0xFE or is_asleep, "the prescaler can be set only in sleep"
        for offset, value in enumerate(values):
            registers[register + offset * bool(registers[0x00] & 0x20)] = value
        if 0x06 <= register < 0x46:
            channel = (register - 0x06) // 4
            on, off = (registers[place] | registers[place + 1] << 8 for place in (6 + 4 * channel, 8 + 4 * channel))
            tick_us = (registers[0xFE] + 1) / 25
            assert 4096 * tick_us == pytest.approx(20_000, rel=0.01) and not is_asleep
            yield time_us, 16 * (address - 0x40) + channel, 0 if off & 0x1000 else (off - on) % 4096 * tick_us


def _lines(letters):
    lines, line = [], bytearray()
    for time_us, byte in letters:
        line.append(int(byte))
        if line.endswith(b"\n"):
            lines.append((time_us / 1e6, line.decode().strip()))
            line.clear()
    return lines
