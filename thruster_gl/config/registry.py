"""Assigns an index to each style in use, so that a kernel processes mixed styles without a loop."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from thruster_gl.config.base import Style
from thruster_gl.core.datatypes import Array, IntArray
from thruster_gl.core.validation import make_limit_error
from thruster_gl.limits import MAX_STYLES

NO_STYLE = -1
"""Stands for None in a column of style indices."""

_MAX_RECENT_STYLES = 64


class StyleRegistry[StyleT: Style]:
    """The styles of one class that a fleet uses.

    Attributes:
        styles: The registered styles, by index.
        version: An object that is replaced whenever `styles` changes.
    """

    def __init__(self) -> None:
        self.styles: dict[int, StyleT] = {}
        self._indices: dict[StyleT, int] = {}
        self._free_indices: list[int] = []
        self._field_columns: dict[str, Array] = {}
        self._invalidate_caches()

    def register_style(self, style: StyleT | None) -> int:
        """Return the index of `style`, which is added if it is new. None gives `NO_STYLE`."""
        if style is None:
            return NO_STYLE
        recent = self._recent_styles.get(id(style))  # hashing a style is slow, and calls often repeat a few
        if recent is None:
            index = self._indices.get(style)
            recent = (self._add_style(style) if index is None else index, style)
            if len(self._recent_styles) >= _MAX_RECENT_STYLES:
                self._recent_styles.clear()
            self._recent_styles[id(style)] = recent
        return recent[0]

    def register_styles(self, styles: StyleT | list[StyleT] | list[StyleT | None] | None) -> int | list[int]:
        """Register one style or a list of styles, and return the index or the list of indices."""
        if not isinstance(styles, list):
            return self.register_style(styles)
        distinct_styles = {id(style): style for style in styles}
        indices = {key: self.register_style(style) for key, style in distinct_styles.items()}
        return [indices[id(style)] for style in styles]

    def remove_unused_styles(self, used_indices: IntArray) -> bool:
        """Remove the styles whose index is not in `used_indices`, and return whether there were any."""
        used = np.flatnonzero(np.bincount(used_indices.astype(np.intp) - NO_STYLE)) + NO_STYLE
        unused = self.styles.keys() - used.tolist()
        for index in unused:
            del self._indices[self.styles.pop(index)]
            self._free_indices.append(index)
            self._invalidate_caches()
        return bool(unused)

    def check_limit(
        self,
        styles: StyleT | list[StyleT] | list[StyleT | None] | None,
        find_kept_indices: Callable[[], IntArray],
    ) -> None:
        """Raise `ValueError` if registering `styles` would exceed `MAX_STYLES`.

        `find_kept_indices` is called only near the limit. It returns the indices that will still be in use.
        """
        style_list = styles if isinstance(styles, list) else [styles]
        if len(self.styles) + len(style_list) > MAX_STYLES:
            added = list({id(style): style for style in style_list if style}.values())
            if added and len(self.styles) + len(added) > MAX_STYLES:
                kept_indices = set(np.unique(find_kept_indices()).tolist()) - {NO_STYLE}
                total = len(kept_indices | {self._indices.get(style, style) for style in added})
                if total > MAX_STYLES:
                    quantity = f"the number of {added[0].kind} styles in this fleet"
                    raise make_limit_error(quantity, total, "MAX_STYLES", MAX_STYLES)

    def get_style(self, indices: int | IntArray) -> StyleT:
        """Return the style at one index, or for an array, a proxy whose fields hold one value per index."""
        if isinstance(indices, int):
            return self.styles[indices]
        return self._only_style or cast("StyleT", _StyleBatch(self, indices))

    def get_field_max(self, name: str) -> float:
        """Return the largest value of a field among the registered styles, or 0 if there are none."""
        if name not in self._field_maxima:
            self._field_maxima[name] = float(self.get_field_column(name)[list(self.styles)].max(initial=0))
        return self._field_maxima[name]

    def sum_field(self, name: str, indices: int | IntArray) -> int:
        """Return the sum of an integer field over `indices`. `NO_STYLE` counts as 0."""
        if isinstance(indices, np.ndarray):
            return int(self.get_field_column(name).take(indices).sum())
        return getattr(self.styles.get(indices), name, 0)

    def get_field_column(self, name: str) -> Array:
        """Return a field's values, with the style index as the last axis. `NO_STYLE` indexes a 0."""
        if name not in self._field_columns:
            values = np.array([getattr(style, name) for style in self.styles.values()]).T
            capacity = 2 * (max(self.styles, default=0) + 1)
            self._field_columns[name] = np.zeros((*values.shape[:-1], capacity), values.dtype)
            self._field_columns[name][..., list(self.styles)] = values
        return self._field_columns[name]

    def get_shared_value(self, name: str) -> Any:
        """Return the value of a field if all styles have the same, or else None."""
        if name not in self._shared_values:
            values = self.get_field_column(name)[..., list(self.styles)]
            is_shared = (values == values[..., :1]).all()
            self._shared_values[name] = getattr(next(iter(self.styles.values())), name) if is_shared else None
        return self._shared_values[name]

    def _add_style(self, style: StyleT) -> int:
        index = self._free_indices.pop() if self._free_indices else len(self.styles)
        if not self.styles or any(index + 1 >= values.shape[-1] for values in self._field_columns.values()):
            self._field_columns.clear()
        for name, values in self._field_columns.items():
            values[..., index] = np.transpose(getattr(style, name))
        self.styles[index] = style
        self._indices[style] = index
        self._invalidate_caches()
        return index

    def _invalidate_caches(self) -> None:
        self.version = object()
        self._recent_styles: dict[int, tuple[int, StyleT]] = {}  # with their indices, by `id`
        self._only_style = next(iter(self.styles.values())) if len(self.styles) == 1 else None
        self._field_maxima: dict[str, float] = {}
        self._shared_values: dict[str, object] = {}


class _StyleBatch[StyleT: Style]:
    """A proxy for the styles of many rows, which gathers each field when it is first read."""

    def __init__(self, registry: StyleRegistry[StyleT], indices: IntArray) -> None:
        self._registry = registry
        self._indices = indices

    def __getattr__(self, name: str) -> object:
        value = self._registry.get_shared_value(name)
        if value is None:
            value = self._registry.get_field_column(name).take(self._indices, axis=-1)
        vars(self)[name] = value
        return value
