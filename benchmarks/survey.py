"""Time every feature through every interface, to find the slowest ones.

python -m benchmarks.survey [--ships 1 100 10000] [--tables interfaces ratios startup] [--only TEXT]
"""

import argparse
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from statistics import mean
from time import perf_counter

from benchmarks.harness import (
    WINDOW_SIZE,
    Workload,
    describe_environment,
    format_milliseconds,
    measure_frame_times,
    open_window,
    print_table_header,
    print_table_row,
)
from benchmarks.workloads import (
    call_for_each,
    create_array_workload,
    create_attach_all_workload,
    create_attach_workload,
    create_churn_workload,
    create_event_workload,
    create_moderngl_workload,
    create_offscreen_workload,
    draw_layers,
    increment_heat,
    write_heat,
    write_throttle,
    write_thrusting,
)
from thruster_gl import styles

type WorkloadFactory = Callable[[int], Workload]

TABLE_NAMES = ["interfaces", "ratios", "startup"]
MIXED_STYLES = [styles.CLASSIC, styles.ROCKET, styles.ION, styles.AFTERBURNER, styles.RCS]

IMPORT_PROGRAM = """
import time, numpy
start = time.perf_counter()
import thruster_gl
print(time.perf_counter() - start)
"""
FIRST_FRAME_PROGRAM = """
import time, arcade
window = arcade.Window(antialiasing=False)
ship = arcade.SpriteSolidColor(9, 9)
start = time.perf_counter()
from thruster_gl.arcade import ThrusterList
import_end = time.perf_counter()
flames = ThrusterList()
flames.attach(ship)
flames.update(0.03)
flames.draw()
window.ctx.finish()
print(import_end - start, time.perf_counter() - import_end)
"""
CLI_PROGRAM = "from thruster_gl.app.cli import main; main()"


def create_mixed_style_workload(ship_count: int) -> Workload:
    return create_array_workload(ship_count, style=list(islice(cycle(MIXED_STYLES), ship_count)))


create_fading_workload = partial(create_attach_workload, fade_sprites=True)
create_unlisted_workload = partial(create_attach_workload, in_sprite_list=False)
create_ember_workload = partial(create_array_workload, particles="embers")

INTERFACES: dict[str, WorkloadFactory] = {
    "`attach`": create_attach_workload,
    "`attach_all`": create_attach_all_workload,
    "`attach`, sprites in no list": create_unlisted_workload,
    "`attach`, three nozzles per sprite": partial(create_attach_workload, nozzle_count=3),
    "`attach`, `heat` set on each handle": partial(create_attach_workload, write_handles=write_heat),
    "`attach`, `heat +=` on each handle": partial(create_attach_workload, write_handles=increment_heat),
    "`attach`, `throttle` set on each handle": partial(create_attach_workload, write_handles=write_throttle),
    "`attach`, `thrusting` set on each handle": partial(
        create_attach_workload, write_handles=write_thrusting
    ),
    "`attach`, every sprite fading": create_fading_workload,
    "arrays": create_array_workload,
    "arrays, `heat` set on the group": partial(create_array_workload, written_attribute="heat"),
    "arrays, `throttle` set on the group": partial(create_array_workload, written_attribute="throttle"),
    "arrays, not thrusting": partial(create_array_workload, thrusting=False),
    "arrays, 95% off screen": partial(create_array_workload, screen_count=20),
    **{
        f"arrays, `{name.upper()}`": partial(create_array_workload, style=style)
        for name, style in styles.BY_NAME.items()
        if style is not styles.CLASSIC
    },
    "arrays, five styles mixed": create_mixed_style_workload,
    "arrays, always at a cap of 30 sparks": partial(
        create_array_workload, style=replace(styles.CLASSIC, spark_rate=300)
    ),
    "arrays, two layers, the front one empty": partial(create_array_workload, draw=draw_layers),
    "arrays, embers": create_ember_workload,
    "arrays, embers, two layers": partial(create_ember_workload, draw=draw_layers),
    "`attach_all`, embers": partial(create_attach_all_workload, particles="embers"),
    "`attach_all`, tracers": partial(create_attach_all_workload, trail="tracer"),
    "`emit` once a second, arrays": partial(
        create_event_workload,
        start_effects=lambda flames, points: flames.emit(points, "embers"),
        with_sprites=False,
    ),
    "`emit` once a second, sprites": partial(
        create_event_workload, start_effects=call_for_each("emit", "embers")
    ),
    "`flash` once a second": partial(create_event_workload, start_effects=call_for_each("flash")),
    "`shatter` once a second": partial(create_event_workload, start_effects=call_for_each("shatter")),
    "arrays, `Renderer.draw`": create_moderngl_workload,
    "arrays, `Offscreen.render`, with rasterization": create_offscreen_workload,
    "ten of `remove` + `add`, without `update`": partial(create_churn_workload, use_attach=False),
    "ten of `remove` + `attach`, without `update`": partial(create_churn_workload, use_attach=True),
}

RATIOS: dict[str, tuple[WorkloadFactory, list[WorkloadFactory]]] = {  # label: (measured, references)
    "every sprite fading / none fading": (create_fading_workload, [create_attach_workload]),
    "five styles mixed / the mean of the five alone": (
        create_mixed_style_workload,
        [partial(create_array_workload, style=style) for style in MIXED_STYLES],
    ),
    "two layers / one `draw`, with embers": (
        partial(create_ember_workload, draw=draw_layers),
        [create_ember_workload],
    ),
    "sprites in no list / in a `SpriteList`": (create_unlisted_workload, [create_attach_workload]),
}


def get_round_count(ship_count: int) -> int:
    return 15 if ship_count > 1000 else 31


def print_interface_table(ship_counts: list[int], label_filter: str) -> None:
    print_table_header("ms per frame", *(f"{ship_count:,}" for ship_count in ship_counts), text_columns=[0])
    for label, create_workload in INTERFACES.items():
        if label_filter not in label:
            continue
        cells = []
        for ship_count in ship_counts:
            (frame_time,) = measure_frame_times([create_workload(ship_count)], get_round_count(ship_count))
            cells.append(format_milliseconds(frame_time))
        print_table_row(label, *cells)


def print_ratio_table(ship_count: int, label_filter: str) -> None:
    """Print the cost of the slowest interfaces relative to their references, alternating frame by frame."""
    print_table_header(f"{ship_count:,} ships", "ms per frame", "reference, ms", "ratio", text_columns=[0])
    for label, (create_measured, reference_factories) in RATIOS.items():
        if label_filter not in label:
            continue
        workloads = [create(ship_count) for create in (create_measured, *reference_factories)]
        measure_frame_times(workloads, 4)  # longer than the life of any preset's sparks
        measured_time, *reference_times = measure_frame_times(workloads, get_round_count(ship_count))
        reference_time = mean(reference_times)
        print_table_row(
            label,
            format_milliseconds(measured_time),
            format_milliseconds(reference_time),
            f"{measured_time / reference_time:.2f}",
        )


def run_program(source: str, *arguments: str) -> str:
    """Run Python source in a new interpreter, and return its standard output."""
    command = [sys.executable, "-c", source, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def measure_peak_bytes_per_ship(ship_count: int) -> float:
    """Return the peak memory of the array workload, including the game's own arrays."""
    tracemalloc.start()
    measure_frame_times([create_array_workload(ship_count)], 4)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak_bytes / ship_count


def print_startup_table() -> None:
    """Print the one-time costs, and the time and memory per ship of very large fleets."""
    print_table_header("operation", "cost", text_columns=[0])
    print_table_row("`import thruster_gl`, after numpy", f"{float(run_program(IMPORT_PROGRAM)) * 1e3:.0f} ms")
    last_line = run_program(FIRST_FRAME_PROGRAM).splitlines()[-1]  # Arcade 4 prints lines of its own
    import_time, first_frame_time = map(float, last_line.split())
    print_table_row("`import thruster_gl.arcade`, after Arcade, with numpy", f"{import_time * 1e3:.0f} ms")
    print_table_row("the first frame, with shader compilation", f"{first_frame_time * 1e3:.0f} ms")
    with tempfile.TemporaryDirectory() as output_directory:
        for suffix in ("png", "webp", "gif"):
            start = perf_counter()
            run_program(CLI_PROGRAM, "render", f"{output_directory}/a.{suffix}")
            print_table_row(f"`thruster-gl render a.{suffix}`", f"{perf_counter() - start:.1f} s")
    for ship_count in (10_000, 100_000):
        (frame_time,) = measure_frame_times([create_array_workload(ship_count)], 9)
        nanoseconds = frame_time / ship_count * 1e9
        peak_bytes = measure_peak_bytes_per_ship(ship_count)
        print_table_row(
            f"{ship_count:,} ships from arrays",
            f"{nanoseconds:.0f} ns and at most {peak_bytes:,.0f} bytes per ship",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--ships", type=int, nargs="+", default=[1, 100, 10_000], help="the ratios use the largest count"
    )
    parser.add_argument("--tables", nargs="+", default=TABLE_NAMES, choices=TABLE_NAMES)
    parser.add_argument("--only", default="", metavar="TEXT", help="only workloads whose label contains TEXT")
    args = parser.parse_args()
    open_window()
    print(f"{describe_environment()}; {WINDOW_SIZE[0]} x {WINDOW_SIZE[1]}")
    if "interfaces" in args.tables:
        print_interface_table(args.ships, args.only)
    if "ratios" in args.tables:
        print_ratio_table(max(args.ships), args.only)
    if "startup" in args.tables and not args.only:
        print_startup_table()


if __name__ == "__main__":
    main()
