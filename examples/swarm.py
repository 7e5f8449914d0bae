"""5,000 ships follow the mouse. They have no sprites: their state is in numpy arrays.

python examples/swarm.py
"""

import arcade
import numpy as np

from thruster_gl.arcade import ThrusterList

SHIP_COUNT = 5000


class Swarm(arcade.Window):
    def __init__(self):
        super().__init__(title="5,000 ships", antialiasing=False)
        rng = np.random.default_rng(0)
        self.target = self.center
        self.acceleration = rng.uniform(60, 260, (SHIP_COUNT, 1))
        self.flames = ThrusterList(unit=0.25)
        self.engines = self.flames.add_many(
            position=rng.uniform(0, self.size, (SHIP_COUNT, 2)),
            velocity=rng.normal(0, 90, (SHIP_COUNT, 2)),
            radius=2,
            length=11,
        )

    def on_mouse_motion(self, x, y, dx, dy):
        self.target = (x, y)

    def on_update(self, dt):
        engines = self.engines
        offset = self.target - engines.position
        direction = offset / (np.linalg.norm(offset, axis=1, keepdims=True) + 1)
        engines.velocity += self.acceleration * direction * dt
        engines.position += engines.velocity * dt
        velocity_x, velocity_y = engines.velocity.T
        engines.heading = np.arctan2(velocity_y, velocity_x)
        engines.heat = np.hypot(velocity_x, velocity_y) / 4
        self.flames.update(dt)

    def on_draw(self):
        self.clear()
        self.flames.draw()


Swarm().run()
