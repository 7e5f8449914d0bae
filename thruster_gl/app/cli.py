"""Argument parsing and error reporting for `thruster-gl`.

Each command imports its implementation when it runs, so that `--help` works without OpenGL.
"""

import argparse
import re
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from PIL import ImageColor

from thruster_gl import BurstStyle, FlameStyle, TrailStyle, __version__
from thruster_gl.app.file_watcher import StyleWatcher
from thruster_gl.config.base import Style, detect_style_class
from thruster_gl.config.flame import RARITY_TINTS
from thruster_gl.config.toml_file import read_toml
from thruster_gl.core.datatypes import RGB
from thruster_gl.core.validation import (
    format_suggestion,
    make_value_error,
    validate_choice,
    validate_color,
    validate_number,
)

if TYPE_CHECKING:
    from thruster_gl.app.preview import PreviewSpec

_DEFAULT_IMAGE_SIZE = (640, 360)
_DEFAULT_BACKGROUND = (0, 0, 0)
_STYLE_OPTIONS: dict[type[Style], str] = {FlameStyle: "--style", TrailStyle: "--trail", BurstStyle: "--burst"}


def main(argv: Sequence[str] | None = None) -> None:
    """Run `thruster-gl`. An error is printed as one line, and exits with a nonzero status.

    Args:
        argv: The arguments after the program name. None reads them from `sys.argv`.
    """
    args = _create_parser().parse_args(argv)
    try:
        args.run_command(args)
    except OSError as error:
        _exit_with_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except (ValueError, RuntimeError) as error:
        _exit_with_error(str(error))
    except KeyboardInterrupt:
        _exit_with_error("interrupted", status=130)


def _run_demo(args: argparse.Namespace) -> None:
    from thruster_gl.app.demo import launch_demo

    style_arguments: dict[type[Style], str] = {}
    if args.trail is not None:
        style_arguments[TrailStyle] = args.trail
    if args.burst is not None:
        style_arguments[BurstStyle] = args.burst
    if args.style is not None:
        style_arguments[_detect_style_class(args.style, excluded_classes=style_arguments)] = args.style
    sources = [
        StyleWatcher(Path(argument), style_class)
        if _is_style_path(style_class, argument)
        else _load_style(style_class, argument)
        for style_class, argument in style_arguments.items()
    ]
    launch_demo(sources, args.record)


def _run_studio(args: argparse.Namespace) -> None:
    from thruster_gl.app.studio import launch_studio

    launch_studio(args.file)


def _run_render(args: argparse.Namespace) -> None:
    from thruster_gl.app.export import ANIMATION_SUFFIXES, PNG_SUFFIX, validate_output_path
    from thruster_gl.app.preview import write_animation, write_still
    from thruster_gl.app.sprite_sheet import get_metadata_path, write_sprite_sheet

    path = args.output_path
    is_png = validate_output_path(path, (PNG_SUFFIX, *ANIMATION_SUFFIXES)) == PNG_SUFFIX
    _validate_output_options(args, is_png)
    spec = _create_preview_spec(args)
    size = None if args.size is None else _parse_size(args.size)
    background = None if args.background is None else _parse_background(args.background)
    if background is None and not (args.transparent or args.sprite_sheet):
        background = _DEFAULT_BACKGROUND

    if args.sprite_sheet:
        write_sprite_sheet(
            path, spec, size, background, frame_count=args.frame_count, duration=args.length, fps=args.fps
        )
    elif is_png:
        write_still(path, spec, size or _DEFAULT_IMAGE_SIZE, background)
    else:
        write_animation(
            path, spec, size or _DEFAULT_IMAGE_SIZE, background, duration=args.length, fps=args.fps
        )
    _warn_about_ineffective_options(args, spec)
    print(path)
    if args.sprite_sheet:
        print(get_metadata_path(path))


def _validate_output_options(args: argparse.Namespace, is_png: bool) -> None:
    """Raise `ValueError` for an option that does not apply to the kind of output."""
    if args.sprite_sheet:
        if not is_png:
            raise ValueError(f"--sprite-sheet requires a .png file, got {args.output_path.name}")
        return
    if args.frame_count is not None:
        raise ValueError("--frame-count requires --sprite-sheet; for a .gif or .webp, use --length and --fps")
    for option, value in (("--length", args.length), ("--fps", args.fps)):
        if is_png and value is not None:
            raise ValueError(
                f"{option} does not apply to a still .png: add --sprite-sheet, or write a .gif or .webp file"
            )


def _create_preview_spec(args: argparse.Namespace) -> PreviewSpec:
    from thruster_gl.app.framing import MAX_SPEED
    from thruster_gl.app.preview import FlameParams, PreviewSpec

    flame_options = {
        "style": None if args.style is None else _load_style(FlameStyle, args.style),
        "heat": args.heat,
        "throttle": args.throttle,
        "rarity": None if args.rarity is None else _parse_rarity(args.rarity),
    }
    flame_overrides = {name: value for name, value in flame_options.items() if value is not None}
    trail = None if args.trail is None else _load_style(TrailStyle, args.trail)
    burst = None if args.burst is None else _load_style(BurstStyle, args.burst)
    flame = FlameParams(**flame_overrides) if flame_overrides or trail or not burst else None
    speed = None if args.speed is None else validate_number("--speed", args.speed, 0, MAX_SPEED)
    return PreviewSpec(flame, trail, burst, speed, args.seed, args.post_effects)


def _warn_about_ineffective_options(args: argparse.Namespace, spec: PreviewSpec) -> None:
    """Print a warning for each valid option that has no visible effect with the other options' values."""
    if spec.flame is None:
        if args.speed:
            _print_diagnostic(
                "warning: --speed has no effect on a burst alone, because the camera follows it"
            )
    elif args.rarity is not None and spec.flame.heat >= spec.flame.style.tint_heat:
        _print_diagnostic(
            f"warning: --rarity has no effect at heat {spec.flame.heat:g}, "
            f"because this style is tinted only below --heat {spec.flame.style.tint_heat:g}"
        )


class _ArgumentParser(argparse.ArgumentParser):
    """A parser that reports a usage error in one line."""

    def error(self, message: str) -> NoReturn:
        _exit_with_error(f"{message} (see {self.prog} --help)", status=2)


def _create_parser() -> argparse.ArgumentParser:
    parser = _ArgumentParser(
        prog="thruster-gl", description="Engine flames, trails, explosions and a camera for 2D games."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(required=True, title="commands")
    commands = (
        ("demo", "Run the interactive demo. Without a display, record a tour of it.", _add_demo_arguments),
        ("studio", "Edit a flame, trail or burst style, or a ship's nozzle layout.", _add_studio_arguments),
        (
            "render",
            "Render a flame, trail or burst to an image, an animation or a sprite sheet.",
            _add_render_arguments,
        ),
    )
    for name, description, add_arguments in commands:
        add_arguments(subparsers.add_parser(name, help=description, description=description))
    return parser


def _add_demo_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run_command=_run_demo)
    _add_style_argument(parser, FlameStyle, " of any kind, reloaded when it is saved (default: classic)")
    _add_style_argument(parser, TrailStyle, ", reloaded when it is saved")
    _add_style_argument(parser, BurstStyle, ", reloaded when it is saved")
    parser.add_argument(
        "--record", type=Path, metavar="OUT", help="record the tour to a .webp or .gif file, without a window"
    )


def _add_studio_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run_command=_run_studio)
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="a preset name, a .toml file to open or create, or a ship's image",
    )


def _add_render_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run_command=_run_render)
    parser.add_argument("output_path", type=Path, metavar="OUT", help="a .png, .gif or .webp file")

    flame = parser.add_argument_group("flame")
    _add_style_argument(flame, FlameStyle, " (default: classic)")
    flame.add_argument("--heat", type=float, help="engine heat, from 0 to 100 (default: 60)")
    flame.add_argument("--throttle", type=float, help="throttle, from 0 to 2 (default: 1)")
    flame.add_argument("--rarity", help=f"the tint below heat 30: {', '.join(RARITY_TINTS)} or #rrggbb")
    _add_style_argument(flame, TrailStyle, "")

    scene = parser.add_argument_group("scene")
    _add_style_argument(scene, BurstStyle, "; the flame is hidden unless a flame option is given")
    scene.add_argument(
        "--speed", type=float, help="ship speed in world units per second (default: 0, or to fit the trail)"
    )
    scene.add_argument("--seed", type=int, default=0, help="seed for flicker, sparks and bursts (default: 0)")
    scene.add_argument("--post-effects", action="store_true", help="add bloom, lighting and refraction")

    output = parser.add_argument_group("output")
    output.add_argument(
        "--size",
        metavar="WxH",
        help="frame size in pixels (default: 640x360; in a sprite sheet, 256x128, or 256x256 for a burst)",
    )
    output.add_argument(
        "--length",
        type=float,
        metavar="SECONDS",
        help="duration of an animation or a sprite sheet (default: one burst, or 2; in a sprite sheet, 1)",
    )
    output.add_argument(
        "--fps", type=float, metavar="N", help="frames per second (default: 50; in a sprite sheet, 25)"
    )
    output.add_argument(
        "--sprite-sheet",
        action="store_true",
        help="write all frames to OUT.png in a grid, and describe them in OUT.json",
    )
    output.add_argument(
        "--frame-count", type=int, metavar="N", help="frames in a sprite sheet (default: length times fps)"
    )
    background = output.add_mutually_exclusive_group()
    background.add_argument(
        "--background",
        metavar="COLOR",
        help='a CSS color name or "#rrggbb" (default: black; in a sprite sheet, none)',
    )
    background.add_argument("--transparent", action="store_true", help="use a transparent background")


def _add_style_argument(
    parser: argparse._ActionsContainer, style_class: type[Style], help_suffix: str
) -> None:
    """Add the option that takes a preset name or a file of `style_class`."""
    help_text = f"{', '.join(style_class.presets)}, or a TOML style file{help_suffix}"
    parser.add_argument(_STYLE_OPTIONS[style_class], metavar="NAME_OR_FILE", help=help_text)


def _load_style[StyleT: Style](style_class: type[StyleT], name_or_path: str) -> StyleT:
    """Return the preset with this name, or load the style file at this path."""
    option = _STYLE_OPTIONS[style_class]
    name = name_or_path.lower()
    if name in style_class.presets:
        return style_class.resolve(option, name)
    if _is_style_path(style_class, name_or_path):
        return style_class.load(name_or_path)
    error = make_value_error(option, f"a style file or one of {', '.join(style_class.presets)}", name_or_path)
    for other_class, other_option in _STYLE_OPTIONS.items():
        if name in other_class.presets:
            raise ValueError(f"{error}; that is a {other_class.kind} preset, so use {other_option}")
    candidates = [*style_class.presets, *map(str, Path().glob("*.toml"))]
    raise ValueError(f"{error}{format_suggestion(name_or_path, candidates, 0.5)}")


def _is_style_path(style_class: type[Style], argument: str) -> bool:
    """Return whether `argument` is a path: it is not a preset name, and it has a suffix or exists."""
    if not argument or argument.lower() in style_class.presets:
        return False
    return bool(Path(argument).suffix) or Path(argument).exists()


def _detect_style_class(name_or_path: str, excluded_classes: Collection[type[Style]]) -> type[Style]:
    """Return the class of a valid style file, unless it is excluded. Otherwise return `FlameStyle`."""
    if _is_style_path(FlameStyle, name_or_path):
        with suppress(ValueError):  # Loading the file reports the error.
            candidates = [candidate for candidate in _STYLE_OPTIONS if candidate not in excluded_classes]
            return detect_style_class(read_toml(name_or_path), candidates) or FlameStyle
    return FlameStyle


def _parse_background(text: str) -> RGB:
    try:
        return validate_color("--background", ImageColor.getrgb(text) if text.isalpha() else text)[:3]
    except ValueError:  # The library's message suggests a tuple, which a command line cannot pass.
        raise make_value_error("--background", 'a color such as skyblue or "#87ceeb"', text) from None


def _parse_rarity(text: str) -> str:
    """Return a rarity name or a hex color. Unlike the library, reject an unknown name as a typo."""
    if text.startswith("#"):
        return text
    return validate_choice("--rarity", text, {name: name for name in RARITY_TINTS})


def _parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"0*([1-9]\d*)[xX]0*([1-9]\d*)", text)
    if not match:
        raise make_value_error("--size", "WIDTHxHEIGHT in pixels, such as 640x360", text)
    return int(match[1]), int(match[2])


def _print_diagnostic(message: str) -> None:
    """Print `message` to standard error as one line."""
    print("thruster-gl:", *message.splitlines(), file=sys.stderr)


def _exit_with_error(message: str, status: int = 1) -> NoReturn:
    _print_diagnostic(message)
    sys.exit(status)
