"""The table of tracked sprites, and the bulk read that fills it from a `SpriteList`'s float32 arrays."""

import numpy as np

from thruster_gl.arcade import internals
from thruster_gl.arcade.sprite_list_tracker import TrackedList
from thruster_gl.core.array_ops import select_rows
from thruster_gl.core.row_allocator import GenerationalTable
from thruster_gl.core.table import column, find_rows, rows_to_index

_MAX_FLOAT32_COORDINATE = 2.0**17  # beyond this, the rounding error would be visible in the velocity


class SpriteTable(GenerationalTable):
    """One row per tracked sprite, with its last valid transform.

    Attributes:
        has_new_alpha: Whether a bulk read has changed the `alpha` column. The table's user resets it.
    """

    has_new_alpha = False

    center = column(np.complex128)
    rotation = column(np.complex128)  # a unit vector
    size = column(np.complex64)
    alpha = column(np.uint32)  # 0 if the sprite is invisible
    list_opacity = column(np.float64)  # 0 to 1
    source_id = column(np.int64)  # the `id` of the `TrackedList` that it is read from in bulk
    slot = column(np.intp)  # in that list's arrays

    def read_list_arrays(
        self, tracked: TrackedList, sprites: internals.AnySpriteList
    ) -> tuple[list[int], list[int]]:
        """Read the sprites whose source is `tracked`.

        Returns:
            The rows whose transform is invalid or too large for float32, and the rows with a new size.
        """
        if tracked.read_index is None:
            tracked.read_index = rows_to_index(find_rows(self.source_id[: self.row_count] == id(tracked)))
        index = tracked.read_index
        slots = self.slot[index]
        transforms = internals.read_list_transforms(sprites, slots)
        imprecise_rows = []
        precise_index = index
        magnitudes = abs(transforms)
        if len(slots) and not magnitudes.item(magnitudes.argmax()) < _MAX_FLOAT32_COORDINATE:  # or NaN
            is_precise = (magnitudes < _MAX_FLOAT32_COORDINATE).view(np.uint32) == 0x01010101
            imprecise_rows = select_rows(index, ~is_precise).tolist()
            precise_index = select_rows(index, is_precise)
            transforms = transforms[is_precise.repeat(4)]
        self.center[precise_index] = transforms.view(np.complex64)[::2]
        angles = transforms[3::4] * (-np.pi / 180)
        self.rotation.real[precise_index] = np.cos(angles)
        self.rotation.imag[precise_index] = np.sin(angles)

        appearance = internals.read_list_appearance(sprites)
        if appearance == tracked.appearance:
            return imprecise_rows, []
        tracked.appearance = appearance
        alphas = np.frombuffer(appearance[1], np.uint32).take(slots) >> 24
        self.has_new_alpha |= alphas.tobytes() != self.alpha[index].tobytes()
        self.alpha[index] = alphas
        sizes = np.frombuffer(appearance[0], np.complex64).take(slots)
        return imprecise_rows, select_rows(index, sizes != self.size[index]).tolist()
