"""Render the manual's images of flames: presets.png, heat.png and shaping.png.

python scripts/make_flame_images.py
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

if sys.platform == "linux":
    os.environ["ARCADE_HEADLESS"] = "True"

import arcade

from thruster_gl import styles
from thruster_gl.arcade import ThrusterList

type Row = dict[str, dict]
"""For each flame in a row of the grid, its caption and its arguments of `add`."""

IMAGE_DIRECTORY = Path(__file__).parent.parent / "docs" / "images"
IMAGE_WIDTH = 880
FPS = 25
BACKGROUND_COLOR = (4, 6, 14, 255)
TITLE_COLOR = (232, 237, 247)
CAPTION_COLOR = (140, 152, 178)
FONT = {"font_name": "Liberation Sans", "font_size": 10.5}


def save_grid(file_name: str, rows: list[tuple[str, Row]], row_height: int, flame_length: float) -> None:
    """Render titled rows of flames after one second of simulation."""
    flames = ThrusterList(seed=2, unit=0.8)
    labels = []
    image_height = row_height * len(rows)
    for row_index, (title, row) in enumerate(rows):
        top = image_height - row_index * row_height
        labels.append(arcade.Text(title, 12, top - 20, TITLE_COLOR, **FONT))
        for column_number, (caption, options) in enumerate(row.items(), 1):
            x = column_number * IMAGE_WIDTH / len(row) - 30
            y = top - row_height * 0.6
            flames.add((x, y), radius=flame_length / 3.3, shield_radius=flame_length, **options)
            labels.append(arcade.Text(caption, x, top - 20, CAPTION_COLOR, anchor_x="right", **FONT))
    for _ in range(FPS):
        flames.update(1 / FPS)
    arcade.get_window().clear(BACKGROUND_COLOR)
    flames.draw()
    for label in labels:
        label.draw()
    image = arcade.get_image(0, 0, IMAGE_WIDTH, image_height, components=3)
    image.save(IMAGE_DIRECTORY / file_name, optimize=True)


def make_heat_row(*heats: int, **options: object) -> Row:
    return {f"heat {heat}": {"heat": heat, **options} for heat in heats}


def make_shaping_row(**fields: float) -> Row:
    """Return a row in which each flame adds one of `fields` to the style of the previous flame."""
    style = replace(styles.CLASSIC, spark_rate=0, width=0.13)
    row = {}
    for name, value in fields.items():
        style = replace(style, **{name: value})
        row[f"+ {name} = {value}"] = {"heat": 50, "phase": 0.05, "style": style}
    return row


def main() -> None:
    arcade.Window(IMAGE_WIDTH, 900, antialiasing=False, visible=False)
    arcade.load_font(":resources:fonts/ttf/Liberation/Liberation_Sans_Regular.ttf")

    presets = [(name.upper(), make_heat_row(0, 60, 100, style=name)) for name in styles.BY_NAME]
    save_grid("presets.png", presets, row_height=120, flame_length=100)

    heat_row = make_heat_row(15, 30, 60, 80, 100)
    rarity_row = {f"{name}, at heat 0": {"rarity": name} for name in ("common", "uncommon", "rare", "epic")}
    save_grid("heat.png", [("", heat_row), ("", rarity_row)], row_height=150, flame_length=115)

    shaping_row = make_shaping_row(rounded_base=0.7, bulge=0.7, softness=0.8, diamonds=1, turbulence=0.7)
    save_grid("shaping.png", [("", shaping_row)], row_height=130, flame_length=125)


if __name__ == "__main__":
    main()
