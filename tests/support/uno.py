"""Compiling a sketch as the Arduino IDE does, and running it in simavr."""

import bisect
import subprocess
import tomllib
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
import tomli_w
from helpers import ROOT, need, saved
from scipy.spatial.transform import Rotation

ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr")
CORE, WIRE = ARDUINO / "cores/arduino", ARDUINO / "libraries/Wire/src"
FLAGS = ["-DF_CPU=16000000L", "-DDECIMAL_DIG=9", "-Os", "-flto", "-ffunction-sections", "-fdata-sections"]
CHIPS = {"uno": ("atmega328p", "standard"), "nano": ("atmega328p", "eightanaloginputs"), "mega": ("atmega2560", "mega")}
CPP_FLAGS = ["-std=gnu++11", "-fno-exceptions", "-fno-threadsafe-statics"]
CORE_FILES = (
    "main.cpp wiring.c wiring_digital.c hooks.c abi.cpp Print.cpp Stream.cpp HardwareSerial.cpp HardwareSerial0.cpp"
)
FRAME_S = 0.02
WIRES = {"pins": "pin", "pca9685": "channel"}
GYRO_BIAS_RAD_S = (0.05, -0.08, 0.06)
BYTE_US = 87  # at 115200 baud


class Sketch:
    """A program that is running, and all that it has done."""

    def __init__(self, simulator, program, pca9685_mhz):
        self.process = subprocess.Popen([simulator, program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.now_s = self.ram_bytes = self._free_us = 0
        self.letters = []  # the time in us, and the byte
        self._pulses = defaultdict(list)
        self._tick_us = 1 / pca9685_mhz
        self._boards = defaultdict(lambda: {0x00: 0x11, 0xFE: 0x1E})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    @property
    def pulses(self):
        """By pin or channel: rows of the time in s and the width in us."""
        return {wire: np.array(rows) for wire, rows in self._pulses.items()}

    @property
    def said(self):
        """The time in s and the text of each line."""
        return _lines(self.letters)

    def width_us(self, wire, time_s):
        """Of its last pulse, or 0 if it is limp."""
        count = bisect.bisect(self._pulses.get(wire, ()), (time_s,))
        return self._pulses[wire][count - 1][1] if count else 0

    def widths_at(self, wires, times_s):
        return np.array([[self.width_us(wire, time_s) for wire in wires] for time_s in times_s])

    def send(self, data, time_s=None):
        for byte in data:
            self._free_us = max(self._free_us + BYTE_US, 1e6 * (self.now_s if time_s is None else time_s))
            print("S", self._free_us, byte, file=self.process.stdin)

    def set_imu(self, state, up_g=(0, 0, 1), rates_rad_s=(0, 0, 0)):
        """As an MPU6050 holds them in its default ranges, with a temperature between."""
        counts = np.clip(np.round([*np.multiply(up_g, 16384), 0, *np.degrees(rates_rad_s) * 131]), -32768, 32767)
        print("M", state, *counts.astype(">i2").tobytes(), file=self.process.stdin)

    def run_until(self, time_s):
        print("R", 1e6 * time_s, file=self.process.stdin, flush=True)
        self.now_s = time_s
        for line in self.process.stdout:
            kind, *words = line.split()
            if kind == "R":
                self.ram_bytes = int(words[1])
                return
            if kind in ("S", "P", "I"):
                {"S": self._hear, "P": self._pulse, "I": self._write}[kind](*map(float, words))
        raise AssertionError("the sketch crashed")

    def _hear(self, time_us, byte):
        self.letters.append((time_us, int(byte)))

    def _pulse(self, time_us, wire, width_us):
        self._pulses[wire].append((time_us / 1e6, width_us))

    def _write(self, time_us, *numbers):
        """To a PCA9685's registers, as its datasheet has them."""
        address, register, *values = map(int, numbers)
        registers = self._boards[address]
        is_asleep = registers[0x00] & 0x10
        assert register != 0xFE or is_asleep, "the prescaler can be set only in sleep"
        for offset, value in enumerate(values):
            registers[register + offset * bool(registers[0x00] & 0x20)] = value
        if 0x06 <= register < 0x46:
            channel = (register - 0x06) // 4
            on, off = (registers[place] | registers[place + 1] << 8 for place in (6 + 4 * channel, 8 + 4 * channel))
            tick_us = (registers[0xFE] + 1) * self._tick_us
            assert 4096 * tick_us == pytest.approx(20_000, rel=0.01) and not is_asleep
            self._pulse(time_us, 16 * (address - 0x40) + channel, 0 if off & 0x1000 else (off - on) % 4096 * tick_us)


class Uno:
    def __init__(self, folder, board="uno"):
        self.compiler = need("avr-gcc")
        need("/usr/include/simavr/sim_avr.h", is_program=False)
        self.folder = folder
        chip, variant = CHIPS[board]
        self.flags = [f"-mmcu={chip}", *FLAGS, *(f"-I{each}" for each in (CORE, WIRE, ARDUINO / "variants" / variant))]
        self.simulator = folder / "uno"
        subprocess.run([need("gcc"), "-O2", ROOT / "tests/export/uno.c", "-lsimavr", "-o", self.simulator], check=True)
        self.core = self._objects(CORE / name for name in CORE_FILES.split())
        self.wire = self._objects([WIRE / "Wire.cpp", WIRE / "utility/twi.c"])

    def _objects(self, sources):
        objects = []
        for source in sources:
            objects.append(self.folder / f"{source.name}.o")
            language = CPP_FLAGS if source.suffix == ".cpp" else []
            subprocess.run([self.compiler, *self.flags, *language, "-w", "-c", source, "-o", objects[-1]], check=True)
        return objects

    def compile(self, sketch, *options):
        """The program, and the bytes of flash that it takes."""
        program = Path(sketch).with_suffix(".elf")
        objects = self.core + (self.wire if "Wire.h" in Path(sketch).read_text() else [])
        flags = [*self.flags, *CPP_FLAGS, *options, "-Wall", "-Werror", "-Wl,--gc-sections"]
        subprocess.run([self.compiler, *flags, *objects, "-x", "c++", sketch, "-o", program, "-lm"], check=True)
        code, data = subprocess.check_output(["avr-size", program], text=True).splitlines()[1].split()[:2]
        return program, int(code) + int(data)

    def start(self, program, script=(), pca9685_mhz=25):
        """`script` has a time in s and a line for each command."""
        sketch = Sketch(self.simulator, program, pca9685_mhz)
        for time_s, text in sorted(script, key=lambda command: command[0]):
            sketch.send((text if isinstance(text, bytes) else text.encode()) + b"\n", time_s)
        return sketch

    def run(self, program, script, seconds, **hardware):
        with self.start(program, script, **hardware) as sketch:
            sketch.run_until(seconds)
        return sketch


def _lines(letters):
    lines, line = [], bytearray()
    for time_us, byte in letters:
        line.append(int(byte))
        if line.endswith(b"\n"):
            lines.append((time_us / 1e6, line.decode().strip()))
            line.clear()
    return lines


def joints_of(servo_file):
    return [value for value in servo_file.values() if isinstance(value, dict)]


def flashed(uno, run, driver, *flags, imu=None, thigh_share=0.0, **setup):
    """With a maker's servos, which are wired in another order, and each fitted a little differently."""
    run.export("python", "first.py", servos="mine.toml")
    content = tomllib.loads(Path("mine.toml").read_text()) | setup
    servos = joints_of(content)
    for index, servo in enumerate(servos):
        servo |= {"pin": 17 - index, "channel": 17 - index, "direction": (-1) ** index}
        servo |= {"centre_us": 1420 + 15 * index, "us_per_deg": 9 + index / 8}
    for leg in run.robot.legs if thigh_share else ():
        servos[leg.joints[-1]] |= {"thigh_share": thigh_share, "us_per_deg": 7.4}
    saved(tomli_w.dumps(content), "mine.toml")
    run.export("c", "sketch", driver=driver, servos="mine.toml", imu=imu)
    return servos, [servo[WIRES[driver]] for servo in servos], *uno.compile("sketch/sketch.ino", *flags)


def repeated(text, start_s, end_s):
    return [(time_s, text) for time_s in np.arange(start_s, end_s, 0.187)]


def angles_rad(servos, widths_us):
    centre_us, centre_deg, direction, us_per_deg = (
        np.array([servo[name] for servo in servos]) for name in ("centre_us", "centre_deg", "direction", "us_per_deg")
    )
    return np.radians(centre_deg + direction * (widths_us - centre_us) / us_per_deg)


def assert_safe_and_on_time(servos, wires, sketch):
    assert sketch.ram_bytes <= 2048 - 300
    pulses = sketch.pulses
    for servo, wire in zip(servos, wires):
        times_s, widths_us = pulses[wire][pulses[wire][:, 1] > 0].T
        assert servo["min_us"] <= widths_us.min() and widths_us.max() <= servo["max_us"]
        assert np.diff(times_s) == pytest.approx(FRAME_S, abs=0.001)
        assert np.diff(times_s).mean() == pytest.approx(FRAME_S, rel=0.002)


def walked(sketch, env, servos, wires, seconds, offsets_rad, to_chip=None):
    """The simulated robot's heading in each frame. With `to_chip`, an MPU6050 that is so mounted reads it.

    It gives means over the last frame, as the chip's own filter nearly does.
    """
    env.reset(seed=0)
    rng, headings_rad = np.random.default_rng(0), []
    velocity_m_s, trunk = np.zeros(3), Rotation.identity()
    for time_s in np.arange(0.01, seconds, FRAME_S):
        if to_chip is not None:
            state = env.simulation.state
            before, trunk = trunk, Rotation.from_quat(env.physics.configuration().quaternion)
            before_m_s, velocity_m_s = velocity_m_s, trunk.apply(state.velocity[0].copy())
            up_g = trunk.inv().apply((velocity_m_s - before_m_s) / FRAME_S / 9.81 + (0, 0, 1))
            rates_rad_s = (before.inv() * trunk).as_rotvec() / FRAME_S + GYRO_BIAS_RAD_S + rng.normal(0, 0.002, 3)
            sketch.set_imu(1, to_chip @ up_g, to_chip @ rates_rad_s)
            sketch.run_until(time_s)
        widths_us = np.array([sketch.width_us(wire, time_s) for wire in wires])
        sent_rad = np.where(widths_us > 0, angles_rad(servos, widths_us), env.robot.stance_rad)
        assert not env.step(env.robot.action_for(sent_rad + offsets_rad))[2]
        headings_rad.append(env.last_step.heading)
    return np.array(headings_rad)
