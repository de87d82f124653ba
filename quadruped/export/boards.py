"""The boards that a sketch is written for: their pins and their memories."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

AVR_TABLE_BYTES = 32_767  # no array of an AVR is larger


class Board(NamedTuple):
    title: str
    flash_bytes: int  # beside its bootloader
    ram_bytes: int
    core_bytes: tuple[int, int]  # of flash and of memory that its core takes beyond an Uno's, at most
    quiet_pins: Sequence[int]  # that can drive a servo, in the order in which a first servo file takes them
    noisy_pins: Sequence[int]  # that can too, but change their level at a reset
    bus_pins: tuple[int, int]  # of I2C
    analog_pins: Mapping[int, int]  # the pin that A0, A1 and so on stand for
    is_avr: bool = False

    def pin_named(self, name: int | str) -> int | None:
        """None for a name such as "A9" that it does not have."""
        return name if isinstance(name, int) else self.analog_pins.get(int(name[1:]))

    def drives(self, pin: int | None) -> bool:
        return pin in (*self.quiet_pins, *self.noisy_pins)


UNO = Board(
    title="an Uno",
    flash_bytes=32_256,
    ram_bytes=2048,
    core_bytes=(0, 0),
    quiet_pins=(*range(2, 13), *range(14, 20)),  # 0 and 1 are the serial port
    noisy_pins=(13,),
    bus_pins=(18, 19),
    analog_pins=dict(enumerate(range(14, 20))),
    is_avr=True,
)
BOARDS = {
    "uno": UNO,
    "nano": UNO._replace(title="a Nano", flash_bytes=30_720),
    "mega": UNO._replace(
        title="a Mega",
        flash_bytes=253_952,
        ram_bytes=8192,
        core_bytes=(1000, 100),
        quiet_pins=(*range(22, 54), *range(2, 13), *range(54, 70), *range(14, 22)),
        bus_pins=(20, 21),
        analog_pins=dict(enumerate(range(54, 70))),
    ),
    "r4": UNO._replace(
        title="an Uno R4", flash_bytes=245_760, ram_bytes=32_768, core_bytes=(60_000, 14_000), is_avr=False
    ),
    "esp32": Board(
        title="an ESP32",
        flash_bytes=1_310_720,
        ram_bytes=327_680,
        core_bytes=(350_000, 50_000),
        quiet_pins=(4, 13, 18, 19, 23, 25, 26, 27, 32, 33, 16, 17, 21, 22),  # 6 to 11 are its flash; 34 on only read
        noisy_pins=(2, 5, 12, 14, 15),
        bus_pins=(21, 22),
        analog_pins={0: 36, 3: 39, 4: 32, 5: 33, 6: 34, 7: 35}
        | dict(enumerate((4, 0, 2, 15, 13, 12, 14, 27, 25, 26), start=10)),
    ),
    "pico": Board(
        title="a Pico",
        flash_bytes=2_093_056,
        ram_bytes=262_144,
        core_bytes=(100_000, 50_000),
        quiet_pins=(*range(6, 23), 26, 27, 28, 2, 3, 0, 1, 4, 5),
        noisy_pins=(),
        bus_pins=(4, 5),
        analog_pins=dict(enumerate((26, 27, 28))),
    ),
}


def board_named(name: str | None) -> Board:
    """An Uno, if nobody has said which it is."""
    return BOARDS.get(name or "", UNO)
