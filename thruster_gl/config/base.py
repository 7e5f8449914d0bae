"""The base class of all styles.

A field is declared once, with `declare_field`. Its validation, TOML key, documentation and studio widget are
all derived from that declaration.
"""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Self

from thruster_gl.config.texture import resolve_texture_path
from thruster_gl.config.toml_file import read_toml
from thruster_gl.config.validators import FRACTION, IntegerValidator, TextureValidator, Validator
from thruster_gl.core.datatypes import RGB
from thruster_gl.core.validation import format_suggestion, make_value_error, validate_choice

MAX_STOPS = 6
"""The maximum number of colors in the gradient of a trail or a burst."""

STYLE_CLASSES: list[type[Style]] = []
"""The classes that `register_presets` has registered, in the order in which an ambiguous name resolves."""

LEADING_KINDS = ("flame", "trail", "burst")
"""The kinds that come first in `STYLE_CLASSES`. Files of any other kind state it with the key `kind`."""


class FieldSpec(NamedTuple):
    """The declaration of one style field.

    Attributes:
        section: The heading under which the field is listed.
        label: The field's name in a user interface.
        default: The value in the first preset.
        validator: Checks and converts a value.
        description: What the field does, with its unit, and without a final period.
    """

    section: str
    label: str
    default: object
    validator: Validator
    description: str


def declare_field[T](section: str, label: str, default: T, validator: Validator, description: str) -> T:
    """Declare a field in the body of a `Style` subclass. The arguments are those of `FieldSpec`."""
    spec = FieldSpec(section, label, default, validator, description)
    # A PIL image is not hashable, so a style compares a texture by another field.
    return field(
        default=default, compare=not isinstance(validator, TextureValidator), metadata={"spec": spec}
    )


_BLENDING = "Daylight and pixel art"


def declare_cover_field(default: float) -> float:
    """Declare the `cover` field, whose default depends on the style class."""
    description = "How much the effect occludes the background. At 0 it is purely additive"
    return declare_field(_BLENDING, "Occlusion", default, FRACTION, description)


@dataclass(frozen=True, kw_only=True)
class Style:
    """Immutable, validated effect parameters. Use `dataclasses.replace` to change them, or `load` a file."""

    kind: ClassVar[str]
    """The type of effect, such as "flame". A file can state it with the key `kind`."""
    presets: ClassVar[Mapping[str, Any]]
    """The built-in styles of this class, by name. The first has the default value in every field."""
    key_suggestions: ClassVar[Mapping[str, str]] = {}
    """Maps common wrong keys to the field that an error message suggests."""

    cover: float = declare_cover_field(0.0)
    color_steps: int = declare_field(
        _BLENDING,
        "Color steps",
        0,
        IntegerValidator(0, 32),
        "Posterizes color and opacity to this many levels. 0 disables it",
    )

    def __post_init__(self) -> None:
        for name, spec in self.get_field_specs().items():
            object.__setattr__(self, name, spec.validator(name, getattr(self, name)))

    @classmethod
    @cache
    def get_field_specs(cls) -> Mapping[str, FieldSpec]:
        """Return the declaration of each field, by name. The fields shared by all styles come last."""
        specs = {item.name: item.metadata["spec"] for item in fields(cls) if "spec" in item.metadata}
        return dict(sorted(specs.items(), key=lambda item: hasattr(Style, item[0])))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a style from a TOML file.

        Args:
            path: A file whose keys are field names. Omitted fields come from the preset that the key `base`
                names, or have their defaults. The optional key `kind` must equal this class's `kind`.

        Returns:
            The style.

        Raises:
            ValueError: If the file is invalid. The message names the file and the key.
        """
        values: Mapping[str, object] = {}
        try:
            values = read_toml(path)
            return cls.from_dict(values, Path(path).parent)
        except ValueError as error:
            message = str(error)
            detected_class = detect_style_class(values, [cls, *STYLE_CLASSES])
            if detected_class and detected_class.kind != cls.kind:
                separator = " " if message.endswith("?") else ". "
                message += f"{separator}The file is a {detected_class.kind} style, not a {cls.kind} style."
            raise ValueError(f"{os.fspath(path)}: {message}") from None

    @classmethod
    def from_dict(cls, values: Mapping[str, object], directory: Path | None = None) -> Self:
        """Create a style from the keys and values of a style file. Paths are relative to `directory`."""
        changes: dict[str, Any] = dict(values)
        kinds = {other.kind: other.kind for other in STYLE_CLASSES} | {cls.kind: cls.kind}
        if (kind := validate_choice("kind", changes.pop("kind", cls.kind), kinds)) != cls.kind:
            raise make_value_error("kind", repr(cls.kind), kind)
        base: Self = validate_choice("base", changes.pop("base", next(iter(cls.presets))), cls.presets)
        specs = cls.get_field_specs()
        for key, value in changes.items():
            if isinstance(value, dict):
                raise ValueError(
                    f"{key!r} is a table, but a style file has only top-level keys: remove [{key}]"
                )
            if key not in specs:
                suggestion = format_suggestion(cls.key_suggestions.get(key, key), ["kind", "base", *specs])
                raise ValueError(f"unknown key {key!r}{suggestion}")
            if isinstance(specs[key].validator, TextureValidator) and isinstance(value, str):
                changes[key] = resolve_texture_path(value, directory or Path())
        return replace(base, **changes)

    @classmethod
    def resolve(cls, name: str, value: object) -> Self:
        """Validate the argument `name`, which is a style of this class or a preset's name."""
        if isinstance(value, cls):
            return value
        if isinstance(value, str):
            preset: Self = validate_choice(name, value, cls.presets)
            return preset
        actual = f"a {type(value).__name__}" if isinstance(value, Style) else value
        raise make_value_error(name, f"a {cls.__name__} or one of {', '.join(cls.presets)}", actual)


class GradientMixin:
    """Exposes the variable-length field `colors` in the fixed-length form that shaders read."""

    colors: tuple[RGB, ...]

    @property
    def stops(self) -> tuple[RGB, ...]:
        """`colors`, padded to `MAX_STOPS` entries with the last color."""
        padding = self.colors[-1:] or ((0, 0, 0),)
        return (self.colors + padding * MAX_STOPS)[:MAX_STOPS]

    @property
    def stop_count(self) -> int:
        """The number of `stops` that are not padding."""
        return len(self.colors)


def detect_style_class(
    values: Mapping[str, object], candidates: Sequence[type[Style]] = STYLE_CLASSES
) -> type[Style] | None:
    """Return the one of `candidates` that a style file with `values` is meant for, or None.

    That is the class that `kind` names. Without `kind`, it is the first class for which the file is valid,
    or else the first that has the preset which `base` names.
    """
    if "kind" in values:
        kind = str(values["kind"]).lower()
        return next((candidate for candidate in candidates if candidate.kind == kind), None)
    for candidate in candidates:
        with suppress(ValueError):
            candidate.from_dict(values)
            return candidate
    base = str(values.get("base")).lower()
    return next((candidate for candidate in candidates if base in candidate.presets), None)


def register_presets[StyleT: Style](style_class: type[StyleT], **presets: StyleT) -> Mapping[str, StyleT]:
    """Add `style_class` to `STYLE_CLASSES`, set and return its presets, and document its fields."""
    STYLE_CLASSES.append(style_class)
    STYLE_CLASSES.sort(key=lambda other: [*LEADING_KINDS, other.kind].index(other.kind))
    style_class.presets = MappingProxyType(presets)
    specs = style_class.get_field_specs()
    lines = [f"        {name}: {spec.description} ({spec.validator})." for name, spec in specs.items()]
    style_class.__doc__ = "\n".join([f"{style_class.__doc__}\n\n    Attributes:", *lines])
    return style_class.presets
