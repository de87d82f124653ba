"""Values from a URDF's elements, with errors that name the line."""

import re
from pathlib import Path

import numpy as np
from lxml import etree

from quadruped.errors import InputError
from quadruped.robot.geometry import pose_of, rotation_about, rotation_from_rpy, unit

type Element = etree._Element

MAX_NUMBER = 1e12
DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


class Reader:
    def __init__(self, path: Path, root: Element, expanded: bool, scale: float) -> None:
        self.path, self.expanded, self.scale = path, expanded, scale
        self.has_extra_zeros = False
        words = (word for element in root.iter() for value in element.values() for word in value.split())
        # One number that can only be a decimal, such as 0,5, settles what 3,018 means.
        self.has_decimal_commas = any(
            DECIMAL_COMMA.fullmatch(word) and not MAYBE_THOUSANDS.fullmatch(word) for word in words
        )

    def refuse(self, element: Element, problem: str) -> InputError:
        owners = [e for e in (element, *element.iterancestors()) if e.tag in ("link", "joint")]
        where = [str(self.path)]
        if not self.expanded:  # lines of an expanded xacro are not the user's
            where.append(f"line {element.sourceline}")
        if owners:
            where.append(f"{owners[-1].tag} '{owners[-1].get('name', '')}'")
        return InputError(f"{', '.join(where)}: {problem}")

    def child(self, element: Element, tag: str) -> Element:
        found = element.find(tag)
        if found is None:
            raise self.refuse(element, f"<{element.tag}> has no <{tag}>. Add one.")
        return found

    def text(self, element: Element, attribute: str) -> str:
        value = element.get(attribute, "").strip()
        if not value:
            raise self.refuse(element, f'<{element.tag}> has no {attribute}. Add {attribute}="...".')
        if re.search(r"\$\{|\$\((?!find )", value):
            raise self.refuse(element, f"'{value}' is an unexpanded xacro value. Give the .xacro file that defines it.")
        return value

    def numbers(self, element: Element, attribute: str, count: int) -> np.ndarray:
        text = self.text(element, attribute).replace("\N{MINUS SIGN}", "-")
        words = text.split()
        if (len(words) != count or ", " in text) and text.count(",") == count - 1 and count > 1:
            words = [word.strip() for word in text.split(",")]  # commas between the numbers
        if count == 1 and MAYBE_THOUSANDS.fullmatch(text) and not self.has_decimal_commas:
            raise self.refuse(
                element,
                f'{attribute}="{text}" could mean {text.replace(",", ".")} or {text.replace(",", "")}. '
                "Write the one that you mean.",
            )
        words = [word.replace(",", ".") for word in words]
        if 1 < count < len(words) and all(NUMBER.fullmatch(word) and not float(word) for word in words[count:]):
            self.has_extra_zeros = True
            words = words[:count]
        if len(words) != count or not all(NUMBER.fullmatch(word) and abs(float(word)) < MAX_NUMBER for word in words):
            wanted = "a number" if count == 1 else f"{count} numbers with spaces between them"
            raise self.refuse(element, f'{attribute}="{text[:60]}" in <{element.tag}> must be {wanted}.')
        return np.array(words, float)

    def vector(self, element: Element | None, attribute: str, default: tuple[float, ...]) -> np.ndarray:
        if element is None or not element.get(attribute, "").strip():
            return np.array(default, float)
        return self.numbers(element, attribute, len(default))

    def number(self, element: Element | None, attribute: str, default: float = 0.0) -> float:
        return float(self.vector(element, attribute, (default,))[0])

    def origin(self, element: Element) -> np.ndarray:
        origin = element.find("origin")
        return pose_of(self._rotation(origin), self.scale * self.vector(origin, "xyz", (0, 0, 0)))

    def _rotation(self, origin: Element | None) -> np.ndarray:
        rpy_rad = self.vector(origin, "rpy", (0, 0, 0))
        if origin is None or "quat_xyzw" not in origin.attrib:
            return rotation_from_rpy(rpy_rad)
        quaternion = self.numbers(origin, "quat_xyzw", 4)
        if rpy_rad.any():
            raise self.refuse(origin, "<origin> has both rpy and quat_xyzw. Remove one.")
        if not quaternion.any():
            raise self.refuse(origin, 'quat_xyzw is all zeros. For no rotation, write "0 0 0 1".')
        return rotation_about(unit(quaternion[:3]), 2 * np.arctan2(np.linalg.norm(quaternion[:3]), quaternion[3]))
