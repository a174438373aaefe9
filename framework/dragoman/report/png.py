"""Encodes a matrix as a PNG image that a page can embed."""

import base64
import struct
import zlib

import numpy as np

from dragoman.arrays import Floats

LEVELS = 32  # few, so that the image compresses
_RAMP = np.array([(8, 38, 66), (13, 107, 107), (84, 180, 168), (198, 230, 214), (253, 253, 248)])


def data_uri(shades: Floats) -> str:
    """Return a PNG data URI with a pixel for each of [rows, columns]: 0 darkest, 1 lightest."""
    stops, levels = np.linspace(0, 1, len(_RAMP)), np.linspace(0, 1, LEVELS)
    palette = np.column_stack([np.interp(levels, stops, channel) for channel in _RAMP.T])
    pixels = (shades.clip(0, 1) * (LEVELS - 1)).round().astype(np.uint8)
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", *pixels.shape[::-1], 8, 3, 0, 0, 0),
        b"PLTE": palette.astype(np.uint8).tobytes(),
        b"IDAT": zlib.compress(np.pad(pixels, ((0, 0), (1, 0))).tobytes()),  # filter 0 opens a row
        b"IEND": b"",
    }
    image = b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
        for name, body in chunks.items()
    )
    return "data:image/png;base64," + base64.b64encode(image).decode()
