"""Argument parsing and error reporting for `thruster-gl`. Its imports need no OpenGL."""

import argparse
import re
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn, cast

from PIL import ImageColor

from thruster_gl import BurstStyle, FlameStyle, TrailStyle, __version__, styles
from thruster_gl.app.animation import write_animation, write_still
from thruster_gl.app.demo import launch_demo
from thruster_gl.app.effect_previews import PREVIEW_CLASSES
from thruster_gl.app.export import ANIMATION_SUFFIXES, PNG_SUFFIX, validate_output_path
from thruster_gl.app.file_watcher import WatchedAsset
from thruster_gl.app.preview import MAX_SPEED, PreviewSpec
from thruster_gl.app.sprite_sheet import get_metadata_path, write_sprite_sheet
from thruster_gl.app.studio import launch_studio
from thruster_gl.config.base import Style, detect_style_class
from thruster_gl.config.flame import RARITY_TINTS
from thruster_gl.config.toml_file import read_toml
from thruster_gl.core.datatypes import RGB
from thruster_gl.core.validation import format_suggestion, make_value_error, validate_choice, validate_number

_DEFAULT_IMAGE_SIZE = (640, 360)
_DEFAULT_BACKGROUND = (0, 0, 0)
_DEMO_STYLE_CLASSES = (FlameStyle, TrailStyle, BurstStyle)


def main(argv: Sequence[str] | None = None) -> None:
    """Run `thruster-gl`. An error is printed as one line, and exits with a nonzero status."""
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
    style_arguments = _get_style_arguments(args)
    if (argument := style_arguments.pop(FlameStyle, None)) is not None:
        style_arguments[_detect_style_class(argument, excluded_classes=style_arguments)] = argument
    sources: list[Style | WatchedAsset[Style]] = []
    for style_class, argument in style_arguments.items():
        style = _load_style(style_class, argument)  # A file must be valid at first.
        is_path = _is_style_path(style_class, argument)
        sources.append(WatchedAsset(Path(argument), style_class.load) if is_path else style)
    launch_demo(sources, args.record)


def _run_render(args: argparse.Namespace) -> None:
    path = args.output_path
    is_png = validate_output_path(path, (PNG_SUFFIX, *ANIMATION_SUFFIXES)) == PNG_SUFFIX
    _validate_output_options(args, is_png)
    spec = _create_preview_spec(args)
    size = None if args.size is None else _parse_size(args.size)
    background = None if args.background is None else _parse_background(args.background)
    if background is None and not (args.transparent or args.sprite_sheet):
        background = _DEFAULT_BACKGROUND

    if args.sprite_sheet:
        write_sprite_sheet(path, spec, size, background, args.frame_count, args.length, args.fps)
    elif is_png:
        write_still(path, spec, size or _DEFAULT_IMAGE_SIZE, background)
    else:
        write_animation(path, spec, size or _DEFAULT_IMAGE_SIZE, background, args.length, args.fps)
    _warn_about_ineffective_options(args, spec)
    print(f"{path}\n{get_metadata_path(path)}" if args.sprite_sheet else path)


def _validate_output_options(args: argparse.Namespace, is_png: bool) -> None:
    """Raise `ValueError` for an option that does not apply to the kind of output."""
    if args.sprite_sheet and not is_png:
        raise ValueError(f"--sprite-sheet requires a .png file, got {args.output_path.name}")
    if args.frame_count is not None and not args.sprite_sheet:
        raise ValueError("--frame-count requires --sprite-sheet; for a .gif or .webp, use --length and --fps")
    if is_png and not args.sprite_sheet and (args.length, args.fps) != (None, None):
        raise ValueError("for --length and --fps, add --sprite-sheet, or write a .gif or .webp file")


def _create_preview_spec(args: argparse.Namespace) -> PreviewSpec:
    """Return the preview that the options describe. A flame option, or no style at all, adds a flame."""
    style_arguments = _get_style_arguments(args)
    shown_styles = [_load_style(style_class, argument) for style_class, argument in style_arguments.items()]
    flame_options = {"heat": args.heat, "throttle": args.throttle, "rarity": args.rarity}
    flame_options = {name: value for name, value in flame_options.items() if value is not None}
    needs_flame = flame_options or any(preview.needs_flame for preview in PreviewSpec(shown_styles).previews)
    if FlameStyle not in style_arguments and (needs_flame or not shown_styles):
        shown_styles.insert(0, styles.CLASSIC)
    if args.rarity is not None and not args.rarity.startswith("#"):
        validate_choice("--rarity", args.rarity, RARITY_TINTS)  # The library accepts an unknown name.
    speed = None if args.speed is None else validate_number("--speed", args.speed, 0, MAX_SPEED)
    if args.pixel_size is not None:
        validate_number("--pixel-size", args.pixel_size, 0.01, 100)
    options = {name: vars(args)[name] for name in ("seed", "emits_once", "pixel_size", "post_effects")}
    return PreviewSpec(shown_styles, speed=speed, **options, **flame_options)


def _warn_about_ineffective_options(args: argparse.Namespace, spec: PreviewSpec) -> None:
    """Print a warning for each valid option that has no visible effect with the other options' values."""
    if args.speed and not spec.has_thruster:
        _print_diagnostic("warning: --speed has no effect without a thruster")
    if args.rarity is not None and spec.heat >= (tint_heat := cast(FlameStyle, spec.styles[0]).tint_heat):
        _print_diagnostic(f"warning: --rarity has no effect at heat {spec.heat:g}, only below {tint_heat:g}")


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

    def add_command(name: str, description: str, run: Callable[..., None]) -> _ArgumentParser:
        command = subparsers.add_parser(name, help=description, description=description)
        command.set_defaults(run_command=run)
        return command

    demo = add_command("demo", "Run the interactive demo. Without a display, record a tour of it.", _run_demo)
    description = "A file is reloaded when it is saved. --style accepts a file of any of these kinds."
    _add_style_arguments(demo, _DEMO_STYLE_CLASSES, description)
    demo.add_argument("--record", type=Path, metavar="OUT", help="record the tour to a .webp or .gif file")
    studio = add_command(
        "studio", "Edit a style, or a ship's nozzle layout.", lambda args: launch_studio(args.file)
    )
    studio.add_argument("file", nargs="?", metavar="FILE", help="a preset, a .toml file, or a ship's image")
    _add_render_arguments(
        add_command("render", "Render an image, an animation or a sprite sheet.", _run_render)
    )
    return parser


def _add_render_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output_path", type=Path, metavar="OUT", help="a .png, .gif or .webp file")

    description = "The flame is classic by default, if there is a trail, a flame option or no other style."
    _add_style_arguments(parser, PREVIEW_CLASSES, description)

    flame = parser.add_argument_group("flame")
    flame.add_argument("--heat", type=float, help="engine heat, from 0 to 100 (default: 0)")
    flame.add_argument("--throttle", type=float, help="throttle, from 0 to 2 (default: 1)")
    flame.add_argument("--rarity", help=f"the tint below heat 30: {', '.join(RARITY_TINTS)} or #rrggbb")

    scene = parser.add_argument_group("scene")
    scene.add_argument("--speed", type=float, help="world units per second (default: 0, or to fit the trail)")
    scene.add_argument("--seed", type=int, default=0, help="seed for flicker, sparks and bursts (default: 0)")
    scene.add_argument(
        "--emit",
        dest="emits_once",
        action=argparse.BooleanOptionalAction,
        help="emit the particles only once",
    )
    scene.add_argument("--pixel-size", type=float, help="draw pixel art, with cells of this many world units")
    scene.add_argument("--post-effects", action="store_true", help="add bloom, lighting and refraction")

    output = parser.add_argument_group("output")
    output.add_argument("--size", metavar="WxH", help="frame size in pixels (default: 640x360)")
    output.add_argument("--length", type=float, metavar="SECONDS", help="duration (default: one burst, or 2)")
    output.add_argument("--fps", type=float, metavar="N", help="frames per second (default: 50)")
    background = output.add_mutually_exclusive_group()
    background.add_argument("--background", metavar="COLOR", help='a CSS name or "#rrggbb" (default: black)')
    background.add_argument("--transparent", action="store_true", help="use a transparent background")

    description = "By default a sheet is transparent, and has 256x128 frames at 25 fps for 1 second."
    sheet = parser.add_argument_group("sprite sheet", f"{description} A burst is whole, at 256x256.")
    sheet.add_argument("--sprite-sheet", action="store_true", help="write a grid to OUT.png, and OUT.json")
    sheet.add_argument("--frame-count", type=int, metavar="N", help="default: length times fps")


def _add_style_arguments(
    parser: argparse.ArgumentParser, style_classes: Collection[type[Style]], description: str
) -> None:
    group = parser.add_argument_group("styles", description)
    for style_class in style_classes:
        help_text = f"{', '.join(style_class.presets)}, or a TOML style file"
        group.add_argument(_get_option(style_class), dest=style_class.kind, metavar="STYLE", help=help_text)


def _get_option(style_class: type[Style]) -> str:
    return "--style" if style_class is FlameStyle else f"--{style_class.kind}"


def _get_style_arguments(args: argparse.Namespace) -> dict[type[Style], str]:
    """Return the preset name or the path for each style class whose option is given. The flame is first."""
    arguments = {style_class: vars(args).get(style_class.kind) for style_class in PREVIEW_CLASSES}
    return {style_class: argument for style_class, argument in arguments.items() if argument is not None}


def _load_style(style_class: type[Style], name_or_path: str) -> Style:
    """Return the preset with this name, or load the style file at this path."""
    option = _get_option(style_class)
    name = name_or_path.lower()
    if _is_style_path(style_class, name_or_path):
        return style_class.load(name_or_path)
    if name in style_class.presets:
        return style_class.resolve(option, name)
    error = make_value_error(option, f"a style file or one of {', '.join(style_class.presets)}", name_or_path)
    for other in PREVIEW_CLASSES:
        if name in other.presets:
            raise ValueError(f"{error}; that is a {other.kind} preset, so use {_get_option(other)}")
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
            candidates = [other for other in _DEMO_STYLE_CLASSES if other not in excluded_classes]
            return detect_style_class(read_toml(name_or_path), candidates) or FlameStyle
    return FlameStyle


def _parse_background(text: str) -> RGB:
    try:
        return cast(RGB, ImageColor.getcolor(text, "RGB"))
    except ValueError:
        raise make_value_error("--background", 'a color such as skyblue or "#87ceeb"', text) from None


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
