"""Reading XML as people save it, without accepting a file that is cut off."""

import re
from pathlib import Path

from lxml import etree

from quadruped.errors import InputError

MAX_FILE_BYTES = 20_000_000
MAX_LOGGED_ERRORS = 100  # libxml2 stops logging here, and a real fault could come later
HARMLESS = {
    "ERR_RESERVED_XML_NAME",  # something before <?xml
    "ERR_UNKNOWN_VERSION",
    "WAR_UNKNOWN_VERSION",
    "ERR_HYPHEN_IN_COMMENT",
    "ERR_INVALID_ENCODING",
    "NS_ERR_UNDEFINED_NAMESPACE",  # Gazebo's <sensor:camera>
    "WAR_NS_URI",
    "WAR_NS_URI_RELATIVE",
}
COMMENT = re.compile(rb"<!--.*?(-->|\Z)", re.DOTALL)
# .NET writes this label into files that are saved as UTF-8. In real UTF-16, these bytes do not occur.
FALSE_UTF_16 = re.compile(rb""" encoding=["']utf-16["']""", re.IGNORECASE)
NO_ENTITIES = "XML entities are not read. Write their values out, or use xacro."
PADDING = re.compile(rb"(</robot>|</mujoco>)[\s\0\x1a]+\Z")


def read_xml(path: Path) -> etree._Element:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: a robot file may hold {MAX_FILE_BYTES // 10**6} MB at most.")
        return parse_xml(path.read_bytes(), path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def parse_xml(data: bytes, path: Path) -> etree._Element:
    # Rows of hyphens in comments would fill the error log. Line numbers are kept.
    data = COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n"), data)
    data = PADDING.sub(rb"\1", data)
    if b"<!ENTITY" in data:
        raise InputError(f"{path}: {NO_ENTITIES}")
    data = FALSE_UTF_16.sub(b"", data, count=1)
    parser = etree.XMLParser(
        recover=True, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError:
        root = None
    if root is None:
        raise InputError(f"{path}: this is not an XML file. Give a URDF, xacro or MJCF file.")
    if root.getroottree().docinfo.doctype and root.getroottree().docinfo.internalDTD.entities():  # in UTF-16
        raise InputError(f"{path}: {NO_ENTITIES}")
    for count, error in enumerate(parser.error_log, 1):
        if error.type_name not in HARMLESS or count >= MAX_LOGGED_ERRORS:
            raise InputError(
                f"{path}, line {error.line}: the XML is broken or cut off ({error.message.strip()}). "
                "Mend that line, or export the file again."
            )
    return root
