"""An environment's own pictures of some states, as PNG data URLs."""

from __future__ import annotations

import base64
import os
import struct
import sys
import zlib
from typing import Any

from .moves import RESEED, Node, Player
from .world import World

# A report shows frames side by side, so they are shrunk to at most so many pixels each way.
MOST_PIXELS = 320


def png_url(frame: object) -> str:
    """8-bit RGB, with no filter: https://www.w3.org/TR/png-3/, sections 5 and 11.2."""
    import numpy as np

    pixels = np.asarray(frame)[:, :, :3]
    by = -(-max(pixels.shape[:2]) // MOST_PIXELS)
    height, width = pixels.shape[0] // by, pixels.shape[1] // by
    samples = (pixels[i::by, j::by][:height, :width] for i in range(by) for j in range(by))
    means = sum((sample.astype(np.uint32) for sample in samples), np.uint32(0)) // (by * by)
    lines = np.pad(means.astype(np.uint8).reshape(height, 3 * width), ((0, 0), (1, 0)))
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    content = b"\x89PNG\r\n\x1a\n"
    for chunk in (b"IHDR" + header, b"IDAT" + zlib.compress(lines.tobytes()), b"IEND"):
        content += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return f"data:image/png;base64,{base64.b64encode(content).decode()}"


class Camera:
    """It gets a process of its own, since graphics libraries may crash or hang."""

    def __init__(self, source: str) -> None:
        os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
        if sys.platform == "linux" and not os.environ.get("DISPLAY"):
            from ctypes.util import find_library

            # MuJoCo would try to open a window first, and abort.
            os.environ.setdefault("MUJOCO_GL", "osmesa" if find_library("OSMesa") else "egl")
        self.player = Player(World(source, render_mode="rgb_array"))
        self.made: list[Any] = []
        self.seen: object = None

    def frame(self, moves: list[Any], observation: list[float]) -> str | None:
        """The picture after some moves, each a kind and a value. It goes on from the last one."""
        import numpy as np

        world = self.player.world
        done = len(self.made) if moves[: len(self.made)] == self.made else 0
        for kind, value in moves[done:]:
            action = tuple(value) if isinstance(value, list) else value
            seen = self.player.move(world.env, Node(None, kind, action))
            self.seen = self.seen if kind == RESEED else seen
        self.made = moves
        if np.allclose(world.numbers(self.seen), observation, atol=1e-4):
            return png_url(world.env.render())
        # Rendering has changed the episode, perhaps by drawing from the environment's generator.
        self.made = []
        return self.frame(moves, observation) if done else None
