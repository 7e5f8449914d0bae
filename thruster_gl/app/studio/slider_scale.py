"""The mapping between a field's value and the position of its slider.

A field may allow 10,000 and typically be near 20. The mapping is therefore `asinh(value / linear_range)`,
which is linear over the values that the presets use and logarithmic beyond them.
"""

import math
from typing import NamedTuple, Self

from thruster_gl.config.base import Style
from thruster_gl.config.validators import CurveValidator, IntegerValidator, NumberValidator, PairValidator

_MAX_LINEAR_RATIO = 4  # A slider is linear if its limit is at most this multiple of the typical value.
_LINEAR_FRACTION = 0.4  # Otherwise it is linear up to this fraction of the typical value.
_STEP_COUNT = 100  # The approximate number of distinct values that dragging can produce.


class SliderScale(NamedTuple):
    """The mapping for one numeric field.

    Attributes:
        validator: Supplies the values at the two ends of the slider.
        linear_range: The magnitude at which the mapping changes from linear to logarithmic.
    """

    validator: NumberValidator
    linear_range: float

    @classmethod
    def for_field(cls, style_class: type[Style], name: str) -> Self:
        """Create the scale for a field of one or more numbers, from its limits and the presets."""
        validator = style_class.get_field_specs()[name].validator
        preset_values = [getattr(preset, name) for preset in style_class.presets.values()]
        if isinstance(validator, PairValidator | CurveValidator):
            validator = validator.element
            preset_values = [element for value in preset_values for element in value]
        assert isinstance(validator, NumberValidator)
        limit = max(validator.maximum, -validator.minimum)
        typical_value = max(map(abs, preset_values)) or limit / 2
        if limit <= max(_MAX_LINEAR_RATIO * typical_value, 1):
            return cls.create_linear(validator)
        return cls(validator, _LINEAR_FRACTION * typical_value)

    @classmethod
    def create_linear(cls, validator: NumberValidator) -> Self:
        """Create a scale that is linear over the whole range of `validator`."""
        return cls(validator, 1000 * max(validator.maximum, -validator.minimum))

    def value_to_fraction(self, value: float) -> float:
        """Return the slider position of `value`, from 0 to 1."""
        start, end = self._get_scaled_limits()
        return (math.asinh(value / self.linear_range) - start) / (end - start)

    def fraction_to_value(self, fraction: float) -> float:
        """Return the value at a slider position, rounded to the precision of a mouse drag."""
        if fraction <= 0:
            return self.validator.minimum
        if fraction >= 1:
            return self.validator.maximum
        start, end = self._get_scaled_limits()
        scaled_value = start + fraction * (end - start)
        step = self.linear_range * math.cosh(scaled_value) * (end - start) / _STEP_COUNT
        digit_count = -math.floor(math.log10(step))
        if isinstance(self.validator, IntegerValidator):
            digit_count = min(digit_count, 0)
        value = round(self.linear_range * math.sinh(scaled_value), digit_count) + 0.0  # Turns -0.0 into 0.0.
        return min(max(value, self.validator.minimum), self.validator.maximum)

    def _get_scaled_limits(self) -> tuple[float, float]:
        return (
            math.asinh(self.validator.minimum / self.linear_range),
            math.asinh(self.validator.maximum / self.linear_range),
        )
