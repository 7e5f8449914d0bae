"""Play an exported sprite sheet in pygame-ce, without thruster_gl. Click to restart it at the pointer.

pip install pygame-ce
thruster-gl render explosion.png --burst explosion --sprite-sheet
python examples/pygame_sprite_sheet.py explosion.json
"""

import json
import sys
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

import pygame


class SheetAnimation:
    """The frames of the sprite sheet that the JSON file at `path` describes."""

    def __init__(self, path):
        metadata = json.loads(path.read_text(encoding="utf-8"))
        self.sheet = pygame.image.load(path.parent / metadata["meta"]["image"]).convert_alpha()
        self.frames = metadata["frames"]
        self.is_looping = metadata["meta"]["loop"]
        self.end_times = list(accumulate(frame["duration"] for frame in self.frames))

    def draw(self, surface, position, elapsed_ms):
        """Draw the frame that is due after `elapsed_ms` milliseconds, with its pivot at `position`."""
        if self.is_looping:
            elapsed_ms %= self.end_times[-1]
        elif elapsed_ms >= self.end_times[-1]:
            return
        frame = self.frames[bisect_right(self.end_times, elapsed_ms)]
        area = pygame.Rect([frame["frame"][key] for key in "xywh"])
        pivot = pygame.Vector2(frame["pivot"]["x"] * area.width, frame["pivot"]["y"] * area.height)
        surface.blit(self.sheet, round(position - pivot), area)


def main(metadata_path):
    pygame.init()
    screen = pygame.display.set_mode((800, 600))
    animation = SheetAnimation(metadata_path)
    clock = pygame.Clock()
    position = screen.get_rect().center
    elapsed_ms = 0
    while True:
        screen.fill("midnightblue")
        animation.draw(screen, position, elapsed_ms)
        pygame.display.flip()
        elapsed_ms += clock.tick(60)
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return
            if event.type == pygame.MOUSEBUTTONDOWN:
                position = event.pos
                elapsed_ms = 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
