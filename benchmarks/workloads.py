"""The ways in which a game can drive a `ThrusterList`, as workloads to time."""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

import arcade
import moderngl

from benchmarks.harness import DT, FLAME_LENGTH, SHIP_IMAGE, SHIP_RADIUS, WINDOW_SIZE, Swarm, Workload
from thruster_gl import styles
from thruster_gl.arcade import AttachedThruster, ThrusterList
from thruster_gl.headless import Offscreen
from thruster_gl.moderngl import Renderer

FLAME_SIZE = {"radius": SHIP_RADIUS, "shield_radius": FLAME_LENGTH}

type HandleWriter = Callable[[list[AttachedThruster], int], None]
"""Writes an attribute of every handle. Its second argument is the frame index."""


def create_array_workload(
    ship_count: int,
    *,
    screen_count: float = 1.0,
    draw: Callable[[ThrusterList], object] = ThrusterList.draw,
    written_attribute: str | None = None,
    style: Any = styles.CLASSIC,
    **options: Any,
) -> Workload:
    """Create ships without sprites, whose transforms are written to one `add_many` group every frame.

    Args:
        ship_count: The number of ships.
        screen_count: The area of the world, in screens.
        draw: Draws the list.
        written_attribute: One more attribute of the group to change every frame.
        style: A flame style, or a list with one per ship.
        **options: More arguments of `add_many`.
    """
    swarm = Swarm(ship_count, with_sprites=False, screen_count=screen_count)
    flames = ThrusterList(seed=0)
    group = flames.add_many(
        position=swarm.position, heat=swarm.heat, phase=swarm.phase, style=style, **FLAME_SIZE, **options
    )
    frame_indices = count()

    def run_frame() -> None:
        group.position = swarm.position
        group.heading = swarm.heading
        group.velocity = swarm.velocity
        if written_attribute:
            setattr(group, written_attribute, swarm.heat / 100 + next(frame_indices) % 2)
        flames.update(DT)
        draw(flames)

    return Workload(run_frame, swarm.move_ships)


def create_moderngl_workload(ship_count: int) -> Workload:
    # `disable_rasterization` applies to the window's context, but `get_context` returns the newest one.
    moderngl.init_context()
    return create_array_workload(ship_count, draw=Renderer(moderngl.get_context()).draw)


def create_offscreen_workload(ship_count: int) -> Workload:
    return create_array_workload(ship_count, draw=Offscreen(WINDOW_SIZE).render)


def create_attach_workload(
    ship_count: int,
    *,
    nozzle_count: int = 1,
    write_handles: HandleWriter | None = None,
    in_sprite_list: bool = True,
    fade_sprites: bool = False,
) -> Workload:
    """Create sprites that each have their own `attach` call.

    Args:
        ship_count: The number of ships.
        nozzle_count: The number of flames on each sprite.
        write_handles: Called at the start of every frame, and timed.
        in_sprite_list: Whether the sprites are in a `SpriteList`.
        fade_sprites: Whether the game changes every sprite's alpha before every frame.
    """
    swarm = Swarm(ship_count, in_sprite_list=in_sprite_list)
    flames = ThrusterList(seed=0)
    handles = [
        flames.attach(
            sprite, offset=(20 * nozzle_index, 0), heat=heat, phase=phase, style=styles.CLASSIC, **FLAME_SIZE
        )
        for sprite, heat, phase in swarm.iter_ships()
        for nozzle_index in range(nozzle_count)
    ]
    frame_indices = count()
    fade_steps = count()

    def run_frame() -> None:
        if write_handles:
            write_handles(handles, next(frame_indices))
        flames.update(DT)
        flames.draw()

    def move_and_fade_ships() -> None:
        swarm.move_ships()
        alpha = 55 + next(fade_steps) % 200
        for sprite in swarm.sprites:
            sprite.alpha = alpha

    return Workload(run_frame, move_and_fade_ships if fade_sprites else swarm.move_ships)


def create_attach_all_workload(ship_count: int, **options: Any) -> Workload:
    """Create sprites whose flames come from one `attach_all` call with `options`."""
    swarm = Swarm(ship_count)
    flames = ThrusterList(seed=0)
    flames.attach_all(swarm.sprites, heat=50, style=styles.CLASSIC, **FLAME_SIZE, **options)

    def run_frame() -> None:
        flames.update(DT)
        flames.draw()

    return Workload(run_frame, swarm.move_ships)


def create_churn_workload(ship_count: int, use_attach: bool) -> Workload:
    """Remove and add one thruster ten times per frame, among `ship_count` others. `update` is not timed."""
    swarm = Swarm(ship_count)
    flames = ThrusterList(seed=0)
    if use_attach:
        for sprite in swarm.sprites:
            flames.attach(sprite, style=styles.CLASSIC)
        add_thruster = partial(flames.attach, arcade.Sprite(SHIP_IMAGE), style=styles.CLASSIC)
    else:
        for _ in range(ship_count):
            flames.add()
        add_thruster = flames.add
    handle = add_thruster()

    def run_frame() -> None:
        nonlocal handle
        for _ in range(10):
            handle.remove()
            handle = add_thruster()

    def prepare_frame() -> None:
        swarm.move_ships()  # also keeps the sprites alive: `flames` references them weakly
        flames.update(DT)

    return Workload(run_frame, prepare_frame)


def create_event_workload(
    ship_count: int, start_effects: Callable[[ThrusterList, Any], object], with_sprites: bool = True
) -> Workload:
    """Call `start_effects` in every frame with a 60th of the sprites, or of the array of positions."""
    swarm = Swarm(ship_count, with_sprites=with_sprites)
    flames = ThrusterList(seed=0)
    frame_indices = count()

    def run_frame() -> None:
        ships = (swarm.sprites.sprite_list if with_sprites else swarm.position)[
            next(frame_indices) % 60 :: 60
        ]
        if len(ships):
            start_effects(flames, ships)
        flames.update(DT)
        flames.draw()

    return Workload(run_frame, swarm.move_ships)


def call_for_each(method_name: str, *arguments: object) -> Callable[[ThrusterList, Any], object]:
    return lambda flames, sprites: [getattr(flames, method_name)(sprite, *arguments) for sprite in sprites]


def draw_layers(flames: ThrusterList) -> None:
    flames.draw(layer="back")
    flames.draw(layer="front")


def get_frame_heat(frame_index: int) -> float:
    return frame_index % 100 + 0.5


def write_heat(handles: list[AttachedThruster], frame_index: int) -> None:
    heat = get_frame_heat(frame_index)
    for handle in handles:
        handle.heat = heat


def increment_heat(handles: list[AttachedThruster], frame_index: int) -> None:
    for handle in handles:
        handle.heat += 0.1


def write_throttle(handles: list[AttachedThruster], frame_index: int) -> None:
    throttle = 0.5 + frame_index % 10 / 10
    for handle in handles:
        handle.throttle = throttle


def write_thrusting(handles: list[AttachedThruster], frame_index: int) -> None:
    thrusting = frame_index % 30 > 0
    for handle in handles:
        handle.thrusting = thrusting
