"""The editable form of a style file: a style, and the name of the preset that it is based on."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from thruster_gl import FlameStyle
from thruster_gl.app.studio.toml_writer import TomlValues, encode_value
from thruster_gl.config.base import LEADING_KINDS, STYLE_CLASSES, Style, detect_style_class


@dataclass(frozen=True)
class StyleDraft:
    """A style that is being edited.

    Attributes:
        base: The lowercase name of the preset that supplies the fields which the file omits.
        style: The complete style.
        overrides: The values of the fields that differ from the preset.
    """

    base: str
    style: Style = field(compare=False)  # A style compares the pixels of its texture, and not the path.
    kind: str = field(init=False)
    overrides: dict[str, Any] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", self.style.kind)
        object.__setattr__(self, "overrides", _diff_styles(self.style, self.preset))

    @classmethod
    def from_dict(cls, style_class: type[Style], values: TomlValues, directory: Path | None = None) -> Self:
        """Create a draft from the keys of a style file, or raise `ValueError` as `Style.load` does."""
        style = style_class.from_dict(values, directory)
        return cls(values.get("base", next(iter(style_class.presets))).lower(), style)

    @classmethod
    def find_candidates(cls, values: TomlValues, directory: Path | None = None) -> list[Self]:
        """Return a draft for each style class that accepts `values`. Without `base` there may be several."""
        candidates = []
        for style_class in STYLE_CLASSES:
            with suppress(ValueError):
                candidates.append(cls.from_dict(style_class, values, directory))
        return [draft for draft in candidates if draft.kind in LEADING_KINDS] or candidates

    @property
    def preset(self) -> Style:
        """The preset that `base` names."""
        preset: Style = self.style.presets[self.base]
        return preset

    def replace_fields(self, values: Mapping[str, object]) -> Self:
        """Return a copy with the given style fields changed, or raise `ValueError` if a value is invalid."""
        changes: dict[str, Any] = dict(values)
        return replace(self, style=replace(self.style, **changes))

    def parse_candidates(self, values: TomlValues, directory: Path) -> list[Self]:
        """Return `find_candidates(values)`. If there are none, raise the error of the closest class."""
        return self.find_candidates(values, directory) or [
            self.from_dict(self._guess_style_class(values), values, directory)
        ]

    def create_fallback(self, values: TomlValues, directory: Path) -> Self:
        """Return the base preset of an invalid file."""
        style_class = self._guess_style_class(values)
        base = str(values.get("base")).lower()
        return self.from_dict(style_class, {"base": base} if base in style_class.presets else {})

    def encode(self, old_values: TomlValues, saved: Self, directory: Path) -> dict[str, object]:
        """Return the overrides, after those of `kind` and `base` that the file has or needs."""
        # Setting one key can change the default of another, which must then be written too.
        reloaded_style = self.style.from_dict({"base": self.base} | self.overrides)
        names = self.overrides | _diff_styles(self.style, reloaded_style)
        values = {name: self._encode_field(name, old_values.get(name), directory) for name in names}
        if "base" in old_values or not old_values or self.find_candidates(values, directory) != [self]:
            is_same_base = str(old_values.get("base")).lower() == self.base
            values = {"base": old_values["base"] if is_same_base else self.base} | values
        states_kind = "kind" in old_values or self.kind not in LEADING_KINDS
        return {"kind": self.kind} | values if states_kind else values

    def _guess_style_class(self, values: TomlValues) -> type[Style]:
        """Return the class that invalid `values` state, or else whose fields they match best."""
        classes = [type(self.style), *STYLE_CLASSES]
        return detect_style_class(values, classes) or max(
            classes, key=lambda cls: len(values.keys() & cls.get_field_specs())
        )

    def _encode_field(self, name: str, old_value: object, directory: Path) -> object:
        """Return the first notation of a field that is exact: the old one, a single element, or the list."""
        value = getattr(self.style, name)
        encoded = encode_value(value, directory)
        for notation in [old_value, *(encoded[:1] if isinstance(encoded, list) else [])]:
            with suppress(ValueError):
                if (
                    notation is not None
                    and self.style.get_field_specs()[name].validator(name, notation) == value
                ):
                    return notation
        return encoded


def _diff_styles(style: Style, reference: Style) -> dict[str, Any]:
    """Return the field values of `style` that differ from those of `reference`."""
    values = {name: getattr(style, name) for name in style.get_field_specs()}
    return {name: value for name, value in values.items() if value != getattr(reference, name)}


DEFAULT_DRAFT = StyleDraft.from_dict(FlameStyle, {})
