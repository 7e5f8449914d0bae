"""The demo's Classic scene."""

from arcade import key

from thruster_gl.app.demo.flight import FlightScene


def capture_effects(scene, capture_pixels):
    def draw_effects():
        with scene.camera.activate():
            scene.flames.draw()

    for _ in range(3):
        scene.update(1 / 50, set())
    return capture_pixels(draw_effects)


def test_ship_thrusts_until_key_is_pressed(window):
    scene = FlightScene()
    scene.update(0.1, set())
    assert scene.engine.thrusting
    scene.on_key_press(key.R)
    scene.update(0.1, set())
    assert not scene.engine.thrusting


def test_each_shake_has_an_effect(capture_pixels, subtests):
    def capture_after_key(symbol):
        scene = FlightScene()
        scene.on_key_press(symbol)
        assert bool(scene.camera.shake_magnitude) == (symbol != key.X)
        return capture_effects(scene, capture_pixels).sum(), scene.engine.heat

    idle_brightness, _ = capture_after_key(key.X)
    for symbol in range(key.KEY_1, key.KEY_9 + 1):
        with subtests.test(chr(symbol)):
            brightness, heat = capture_after_key(symbol)
            assert heat > 80 if symbol == key.KEY_7 else brightness > idle_brightness + 10_000
