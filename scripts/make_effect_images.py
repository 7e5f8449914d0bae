"""Render the images of docs/effects.md, docs/particles.md and docs/flight.md.

python scripts/make_effect_images.py
"""

import cmath
import math
import os
import sys
from dataclasses import replace
from pathlib import Path

if sys.platform == "linux":
    os.environ["ARCADE_HEADLESS"] = "True"

import arcade
import numpy as np
from PIL import Image

from thruster_gl import bursts, styles, trails
from thruster_gl.arcade import ThrusterList

IMAGE_DIRECTORY = Path(__file__).parent.parent / "docs" / "images"
ART_DIRECTORY = ":resources:images/space_shooter"
IMAGE_WIDTH = 880
DT = 1 / 60
NIGHT_COLOR = (4, 6, 14)
DAY_COLOR = (110, 180, 235)


def render_tile(
    flames: ThrusterList, ships: list[arcade.Sprite], size: tuple[int, int], background: tuple
) -> np.ndarray:
    """Return the RGB pixels of a view of `size` pixels that is centered on the origin."""
    arcade.get_window().clear(background)
    with arcade.Camera2D(arcade.LBWH(0, 0, *size), position=(0, 0)).activate():
        flames.draw(layer="back")
        for ship in ships:
            arcade.draw_sprite(ship)
        flames.draw(layer="front")
    return np.asarray(arcade.get_image(0, 0, *size, components=3))


def render_night_and_day(flames: ThrusterList, ships: list[arcade.Sprite], height: int) -> list[np.ndarray]:
    size = (IMAGE_WIDTH // 2, height)
    return [render_tile(flames, ships, size, background) for background in (NIGHT_COLOR, DAY_COLOR)]


def save_tiles(file_name: str, rows: list[list[np.ndarray]], **encoder_options: object) -> None:
    pixels = np.vstack([np.hstack(row) for row in rows])
    Image.fromarray(pixels).save(IMAGE_DIRECTORY / file_name, method=6, **encoder_options)


def simulate_flight(
    flames: ThrusterList, ships: list[arcade.Sprite], end_positions: list[complex], speed: float
) -> None:
    """Move each ship from the left along a sine wave for four seconds, to about its end position."""

    def get_position(end_position: complex, time: float) -> complex:
        return end_position + speed * time + 16j * math.sin(3.2 * time + end_position.imag / 90)

    for time in np.arange(-4, 0, DT):
        for ship, end_position in zip(ships, end_positions, strict=True):
            position = get_position(end_position, time)
            step = get_position(end_position, time + DT) - position
            ship.position = (position.real, position.imag)
            ship.angle = 90 - math.degrees(cmath.phase(step))
        flames.update(DT)


def save_trail_image() -> None:
    flames = ThrusterList(seed=1)
    ships = []
    for color, style, trail in (
        ("blue", "ion", "glow"),
        ("orange", "rocket", "smoke"),
        ("green", "afterburner", "contrail"),
    ):
        ship = arcade.Sprite(f"{ART_DIRECTORY}/playerShip1_{color}.png", 0.5)
        ships.append(ship)
        flames.attach(ship, heat=45, size=0.75, style=style, trail=trail)
    simulate_flight(flames, ships, [180 + 85j, 180, 180 - 90j], speed=250)
    save_tiles("trails.webp", [render_night_and_day(flames, ships, height=270)], quality=92)


def save_particle_image() -> None:
    columns = []
    for name in ("fire", "smoke", "embers", "flamethrower", "debris", "firework"):
        flames = ThrusterList(seed=2)
        if name == "firework":
            flames.emit((0, 0), name, radius=13)
        else:
            flames.add(
                (0, -75),
                -math.pi / 2,
                radius=18 if name == "flamethrower" else 32,
                style=None,
                particles=name,
            )
        for _ in range(round((0.55 if name == "firework" else 4) / DT)):
            flames.update(DT)
        columns.append(
            [render_tile(flames, [], (IMAGE_WIDTH // 6, 190), color) for color in (NIGHT_COLOR, DAY_COLOR)]
        )
    save_tiles("particles.webp", [list(row) for row in zip(*columns, strict=True)], quality=92)


def save_burst_image() -> None:
    shielded_ship = arcade.Sprite(f"{ART_DIRECTORY}/playerShip1_orange.png", 0.8)
    gunship = arcade.Sprite(f"{ART_DIRECTORY}/playerShip1_blue.png", 0.6, -45, 0, angle=90)
    rows = []
    for position, options, ships, tile_height, ages in (
        ((0, 0), {"radius": 32}, [], 176, (0.05, 0.2, 0.45, 0.45, 0.9)),
        (
            (-55, -15),
            {"radius": 34, "style": "impact", "direction": (1, 0.3)},
            [],
            110,
            (0.02, 0.07, 0.15, 0.15, 0.25),
        ),
        (
            shielded_ship,
            {"style": "shield", "direction": (1, 0.5)},
            [shielded_ship],
            110,
            (0.03, 0.11, 0.23, 0.23, 0.4),
        ),
        (gunship, {"style": "muzzle", "offset": (0, 36)}, [gunship], 80, (0, 0.02, 0.05, 0.02, 0.05)),
    ):
        row = []
        for age, background in zip(ages, [NIGHT_COLOR] * 3 + [DAY_COLOR] * 2, strict=True):
            flames = ThrusterList(seed=4)
            flames.burst(position, **options)
            flames.update(age)
            row.append(render_tile(flames, ships, (IMAGE_WIDTH // 5, tile_height), background))
        rows.append(row)
    save_tiles("bursts.webp", rows, quality=92)


def save_beam_image() -> None:
    flames = ThrusterList(seed=3)
    ships = []
    for y, style, width in ((95, "laser", 7), (5, "plasma", 9), (-90, "lightning", 5)):
        source = arcade.Sprite(f"{ART_DIRECTORY}/playerShip1_blue.png", 0.5, -185, y, angle=90)
        target = arcade.Sprite(f"{ART_DIRECTORY}/meteorGrey_big1.png", 0.6, 180, y, angle=y)
        ships += [source, target]
        flames.add_beam(source, target, style, width, offset=(0, 36))
    for _ in range(40):
        flames.update(DT)
    save_tiles("beams.webp", [render_night_and_day(flames, ships, height=280)], quality=92)


def save_pixel_art_image() -> None:
    speed = 220
    flames = ThrusterList(seed=1, pixel_size=4)
    ships = []
    for style, trail in ((styles.ION, trails.GLOW), (styles.ROCKET, trails.SMOKE)):
        ship = arcade.Sprite()
        ships.append(ship)
        flames.attach(
            ship,
            offset=(0, 0),
            radius=14,
            shield_radius=60,
            heat=45,
            style=replace(style, color_steps=4),
            trail=replace(trail, color_steps=4),
        )
    simulate_flight(flames, ships, [30 + 50j, 40 - 25j], speed)
    flames.burst((201, 0), 38, replace(bursts.EXPLOSION, color_steps=4, ring=0))
    for _ in range(18):
        flames.shift((-speed * DT, 0))
        flames.update(DT)
    save_tiles("pixel_art.webp", [render_night_and_day(flames, [], height=184)], lossless=True)


def render_flight_tile(
    velocity: complex, trail: str, is_landing: bool = False, has_beam: bool = False
) -> np.ndarray:
    """Return a tile with a ship that has moved at `velocity` for two seconds, with its nose up."""
    flames = ThrusterList(seed=1)
    ship = arcade.Sprite(f"{ART_DIRECTORY}/playerShip1_orange.png", 0.45)
    flames.attach(
        ship, offset=(0, -24), size=0.8, heat=55, style="ion" if has_beam else "rocket", trail=trail
    )
    if is_landing:
        flames.collision_plane = ((0, -120), (0, 1))
        flames.wind_velocity = (30, 0)
    end_position = -80j if is_landing else 60j + velocity.real / 3
    for frame_index in range(-120, 1):
        position = end_position + velocity * frame_index * DT
        ship.position = (position.real, position.imag)
        if frame_index == -120:
            flames.thrusters_of(ship)[0].reset_trail()
        if has_beam:
            flames.burst(ship, 50, "shield", direction=(1, 0.5))
        flames.update(DT)
    return render_tile(flames, [ship], (IMAGE_WIDTH // 4, 240), NIGHT_COLOR)


def save_flight_image() -> None:
    tiles = [
        render_flight_tile(-70j, "smoke"),
        render_flight_tile(170, "glow"),
        render_flight_tile(-20j, "smoke", is_landing=True),
        render_flight_tile(-150j, "glow", has_beam=True),
    ]
    save_tiles("flight.webp", [tiles], quality=92)


def main() -> None:
    arcade.Window(IMAGE_WIDTH, 720, antialiasing=False, visible=False)
    save_trail_image()
    save_particle_image()
    save_burst_image()
    save_beam_image()
    save_pixel_art_image()
    save_flight_image()


if __name__ == "__main__":
    main()
