"""Render the README's animation from the demo's battle: its start at night, and its end at dusk.

python scripts/make_hero.py [OUTPUT.webp]
"""

import os
import sys
from io import BytesIO
from pathlib import Path

if sys.platform == "linux":
    os.environ["ARCADE_HEADLESS"] = "True"

import arcade
from PIL import Image

from thruster_gl.app.demo.battle.scene import BattleScene
from thruster_gl.app.demo.recorder import FrameCapture
from thruster_gl.app.demo.window import BACKGROUND_COLOR

type Clip = list[Image.Image]

DEFAULT_OUTPUT_PATH = Path(__file__).parent.parent / "docs" / "images" / "hero.webp"
FRAME_SIZE = (880, 400)
FPS = 25
MAX_FILE_BYTES = 1_920_000
CROSSFADE_FRAME_COUNT = 5

# (start, end) in seconds of battle time. The capital ship breaks apart at 8.1.
CLIP_INTERVALS = [(2.4, 4.0), (6.4, 10.4)]
DAYLIGHT_INTERVAL = (4.2, 7.3)


def record_clips() -> list[Clip]:
    """Play the battle, and return the frames of each of `CLIP_INTERVALS`."""
    window = arcade.Window(*FRAME_SIZE, antialiasing=False, visible=False)
    window.background_color = BACKGROUND_COLOR
    battle = BattleScene()
    capture = FrameCapture(window)
    clips = [[] for _ in CLIP_INTERVALS]
    for frame_index in range(round(CLIP_INTERVALS[-1][1] * FPS)):
        time = frame_index / FPS
        battle.sky.is_day = DAYLIGHT_INTERVAL[0] <= time < DAYLIGHT_INTERVAL[1]
        battle.update(1 / FPS, set())
        for (start, end), clip in zip(CLIP_INTERVALS, clips, strict=True):
            if start <= time < end:
                clip.append(capture.capture_frame(battle.draw))
    if battle.time_since_last_kill is None:
        sys.exit("The battle does not end within the last clip. Adjust CLIP_INTERVALS.")
    return clips


def join_clips(clips: list[Clip]) -> Clip:
    """Crossfade each clip into the next, and the last into the first."""
    frames = []
    for clip, next_clip in zip(clips, clips[1:] + clips[:1], strict=True):
        frames += clip[CROSSFADE_FRAME_COUNT:-CROSSFADE_FRAME_COUNT]
        for index in range(CROSSFADE_FRAME_COUNT):
            weight = (index + 1) / (CROSSFADE_FRAME_COUNT + 1)
            frames.append(Image.blend(clip[index - CROSSFADE_FRAME_COUNT], next_clip[index], weight))
    return frames


def encode_animation(frames: Clip) -> bytes:
    """Encode `frames` as WebP, at the highest quality that fits in `MAX_FILE_BYTES`."""
    for quality in range(70, 30, -4):
        buffer = BytesIO()
        # With kmax=1 every frame is a key frame. Otherwise the encoder reuses blocks, which shows in the
        # bloom.
        options = {"duration": 1000 // FPS, "quality": quality, "method": 5, "kmax": 1}
        frames[0].save(buffer, "webp", save_all=True, append_images=frames[1:], **options)
        print(f"quality {quality}: {buffer.tell():,} bytes")
        if buffer.tell() <= MAX_FILE_BYTES:
            return buffer.getvalue()
    sys.exit(f"The animation exceeds {MAX_FILE_BYTES:,} bytes at every quality. Shorten CLIP_INTERVALS.")


def main() -> None:
    output_path = Path(sys.argv[1]) if len(sys.argv) > 1 else DEFAULT_OUTPUT_PATH
    output_path.write_bytes(encode_animation(join_clips(record_clips())))


if __name__ == "__main__":
    main()
