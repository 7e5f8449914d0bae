"""A ship in pygame-ce's OpenGL window, drawn with moderngl. Press any key to hit it.

pip install pygame-ce
python examples/pygame_renderer.py
"""

import moderngl
import pygame

from thruster_gl import Fleet
from thruster_gl.moderngl import Renderer

WINDOW_SIZE = (800, 600)
SHIP_POSITION = (500, 300)  # Without a camera, world units are pixels from the bottom left corner.

pygame.init()
pygame.display.gl_set_attribute(pygame.GL_CONTEXT_MAJOR_VERSION, 3)
pygame.display.gl_set_attribute(pygame.GL_CONTEXT_MINOR_VERSION, 3)
pygame.display.gl_set_attribute(pygame.GL_CONTEXT_PROFILE_MASK, pygame.GL_CONTEXT_PROFILE_CORE)
pygame.display.set_mode(WINDOW_SIZE, pygame.OPENGL | pygame.DOUBLEBUF)
ctx = moderngl.create_context()
renderer = Renderer(ctx)
fleet = Fleet()
fleet.add(SHIP_POSITION, radius=40, heat=50, style="rocket")

# The game draws on an ordinary surface, which a shader copies to the window between the two layers.
surface = pygame.Surface(WINDOW_SIZE, pygame.SRCALPHA)
texture = ctx.texture(WINDOW_SIZE, 4)
program = ctx.program(
    """#version 330
    void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }""",
    """#version 330
    uniform sampler2D image;
    out vec4 color;
    void main() { color = texelFetch(image, ivec2(gl_FragCoord.xy), 0); }""",
)
screen_triangle = ctx.vertex_array(program, [])

clock = pygame.Clock()
while not pygame.event.get(pygame.QUIT):
    if any(event.type == pygame.KEYDOWN for event in pygame.event.get(exclude=pygame.QUIT)):
        fleet.burst(SHIP_POSITION, 30, "impact", offset=(30, 0))
    fleet.update(clock.tick(60) / 1000)
    surface.fill((0, 0, 0, 0))
    pygame.draw.polygon(surface, "slategray", [(600, 300), (475, 255), (490, 300), (475, 345)])

    ctx.clear(0.02, 0.03, 0.08)
    renderer.draw(fleet, layer="back")
    texture.write(pygame.image.tobytes(surface, "RGBA", flipped=True))
    texture.use()
    screen_triangle.render(vertices=3)
    renderer.draw(fleet, layer="front")
    renderer.draw_post_effects(fleet)
    pygame.display.flip()
