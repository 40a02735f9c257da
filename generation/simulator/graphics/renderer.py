"""Panda3D's software renderer: meshes go in, pixels come out. It needs no display and no driver."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np

from svlta.generation.common.errors import SVLTAError
from svlta.generation.simulator.graphics.mesh import Mesh, Texture
from svlta.generation.simulator.graphics.textures import painted

try:
    import panda3d.core as p3d
except ImportError as error:
    raise SVLTAError(f"Panda3D cannot be loaded: {error}") from None

_SMOOTHING = 2  # frames are drawn this many times as high and as wide, and `_halved`
_STRIP = 20_000  # pixels shrunk at once. More may need fresh memory from the system, which costs more than the work
_DISPLAY_MODULE = ("TinyOffscreenGraphicsPipe", "p3tinydisplay")
_KEPT_BUFFERS, _KEPT_STATES = 4, 3000
_KEPT_MATERIALS = 64  # enough for those that all homes share. A stage holds on to its own
_LAYER_DEPTH = 6  # in the renderer's own steps. That is 2 mm at 2 m from the camera, and 2 cm at 6 m
_MISSING_X11 = (
    "Panda3D's software renderer did not load. It needs the system library libX11.so.6, though no display: "
    "`apt-get install libx11-6` on Debian and Ubuntu, `dnf install libX11` on Fedora."
)

# Without this the renderer leaks some kilobytes a frame.
p3d.load_prc_file_data("svlta", "garbage-collect-states 0")
# With its cache of transforms, the odd pixel depends on what was drawn before.
p3d.load_prc_file_data("svlta", "transform-cache 0")
# A wall's bounding sphere fills its room, so it would be drawn even when it is behind the camera.
p3d.load_prc_file_data("svlta", "bounds-type box")
# Panda3D's own bins sort by memory address, which would let the same frame differ between processes.
for _order, _name in enumerate(("near", "walls", "far", "shadow", "clear"), start=11):
    p3d.CullBinManager.get_global_ptr().add_bin(_name, p3d.CullBinManager.BT_unsorted, _order)

# The renderer reads a point as four numbers, and is quicker if it need not add the last.
_VERTEX = np.dtype([("vertex", "f4", 4), ("normal", "f4", 3), ("color", "f4", 4), ("texcoord", "f4", 2)])


@cache
def _vertex_format() -> p3d.GeomVertexFormat:
    columns = p3d.GeomVertexArrayFormat()
    contents = (p3d.Geom.C_point, p3d.Geom.C_normal, p3d.Geom.C_color, p3d.Geom.C_texcoord)
    for name, content in zip(("vertex", "normal", "color", "texcoord"), contents, strict=True):
        columns.add_column(name, _VERTEX[name].shape[0], p3d.Geom.NT_float32, content)
    return p3d.GeomVertexFormat.register_format(columns)


@lru_cache(maxsize=_KEPT_MATERIALS)
def _state(texture: Texture, clear: bool, layer: int) -> p3d.RenderState:
    state = p3d.RenderState.make(p3d.ColorAttrib.make_vertex())
    if layer:
        state = state.add_attrib(p3d.DepthOffsetAttrib.make(layer * _LAYER_DEPTH))
    if texture:
        image = painted(texture)
        loaded = p3d.Texture()
        loaded.setup_2d_texture(*image.size, p3d.Texture.T_unsigned_byte, p3d.Texture.F_rgb)
        loaded.set_ram_image(image.tobytes("raw", "BGR", 0, -1))
        loaded.set_minfilter(p3d.SamplerState.FT_nearest_mipmap_nearest)
        loaded.set_magfilter(p3d.SamplerState.FT_nearest)
        state = state.add_attrib(p3d.TextureAttrib.make(loaded))
    if clear:
        state = state.add_attrib(p3d.TransparencyAttrib.make(p3d.TransparencyAttrib.M_alpha))
        state = state.add_attrib(p3d.DepthWriteAttrib.make(p3d.DepthWriteAttrib.M_off))
        state = state.add_attrib(p3d.CullBinAttrib.make("clear", 0))
    return state


def attach(parent: p3d.NodePath, name: str, coloured: Iterable[tuple[Mesh, np.ndarray]]) -> p3d.NodePath:
    """One node for the meshes and their points' colours, merged into a batch for each material."""
    batches = defaultdict(list)
    for mesh, colours in coloured:
        batches[mesh.paint.material].append((mesh, colours))
    node = p3d.GeomNode(name)
    for material, batch in batches.items():
        node.add_geom(_geom(batch), _state(*material))
    return parent.attach_new_node(node)


def dismantle(root: p3d.NodePath) -> None:
    """Free a scene. A node that is lit refers to its lamp's ancestors, and Panda3D never collects such a circle."""
    for node in root.find_all_matches("**"):
        node.clear_light()
    root.node().remove_all_children()
    # What is left of its states holds on to its textures.
    p3d.RenderState.clear_cache()


def set_layer(node: p3d.NodePath, layer: int) -> None:
    """For those of the node's paints that have no layer of their own."""
    node.set_depth_offset(layer * _LAYER_DEPTH)


def show(node: p3d.NodePath, shown: bool) -> None:
    if shown:
        node.show()
    else:
        node.hide()


def _geom(batch: list[tuple[Mesh, np.ndarray]]) -> p3d.Geom:
    vertices = np.zeros(sum(len(mesh.points) for mesh, _ in batch), dtype=_VERTEX)
    vertices["vertex"][:, 3] = 1
    triangles = []
    first = 0
    for mesh, colours in batch:
        own = vertices[first : first + len(mesh.points)]
        own["vertex"][:, :3] = mesh.points
        own["normal"] = mesh.normals
        own["color"] = mesh.paint.alpha
        own["color"][:, : colours.shape[1]] = colours
        if mesh.uv is not None:
            own["texcoord"] = mesh.uv
        triangles.append(mesh.triangles + first)
        first += len(own)
    data = p3d.GeomVertexData("", _vertex_format(), p3d.Geom.UH_static)
    data.modify_array_handle(0).copy_data_from(vertices.view(np.uint8))
    primitive = p3d.GeomTriangles(p3d.Geom.UH_static)
    primitive.set_index_type(p3d.Geom.NT_uint32)
    primitive.modify_vertices().modify_handle().copy_data_from(np.concatenate(triangles).astype(np.uint32).ravel())
    geom = p3d.Geom(data)
    geom.add_primitive(primitive)
    return geom


def _halved(image: np.ndarray) -> np.ndarray:
    """The mean of each two by two pixels of four bytes. It stays in bytes, and in place where it can, for speed."""
    upper, lower = image[::2], image[1::2]
    rows = upper ^ lower
    rows >>= 1
    rows += upper & lower
    pixels = rows.view(np.uint32)
    left, right = (pixels[:, first::2].copy().view(np.uint8) for first in (0, 1))
    # The first mean rounds down, so this one rounds up.
    return (left | right) - ((left ^ right) >> 1)


class Renderer:
    """Two renderers that draw at once corrupt each other's frames, so a process has one: see `shared_renderer`."""

    def __init__(self) -> None:
        self._display = p3d.GraphicsPipeSelection.get_global_ptr().make_pipe(*_DISPLAY_MODULE)
        if self._display is None:
            raise SVLTAError(_MISSING_X11)
        self._engine = p3d.GraphicsEngine(self._display)
        self._outputs: dict[tuple[int, int], tuple[p3d.GraphicsOutput, p3d.DisplayRegion, p3d.Texture]] = {}

    def draw(self, camera: p3d.NodePath, size: tuple[int, int]) -> np.ndarray:
        """What the camera sees, as RGB of [height, width, 3]."""
        width, height = size
        large = self._render(camera, size)[::-1]
        frame = np.empty((height, width, 3), np.uint8)
        rows = _STRIP // width
        for top in range(0, height, rows):
            strip = _halved(large[2 * top : 2 * (top + rows)])
            # A channel at a time, since numpy is slow over an axis of three.
            for channel in range(3):
                frame[top : top + rows, :, channel] = strip[..., 2 - channel]
        return frame

    def draw_large(self, camera: p3d.NodePath, size: tuple[int, int]) -> np.ndarray:
        """The picture before it is averaged down: RGB, twice as high and as wide."""
        return self._render(camera, size)[::-1, :, 2::-1].copy()

    def _render(self, camera: p3d.NodePath, size: tuple[int, int]) -> np.ndarray:
        """The renderer's own image, which is bottom-up BGRA."""
        output, region, target = self._output(size)
        region.set_camera(camera)
        output.set_active(True)
        self._engine.render_frame()
        output.set_active(False)
        # Every doorway's window makes new states, which the long-lived ones' caches would keep for ever.
        if p3d.RenderState.get_num_states() > _KEPT_STATES:
            p3d.RenderState.clear_cache()
        return np.frombuffer(target.get_ram_image(), np.uint8).reshape(target.get_y_size(), target.get_x_size(), 4)

    def _output(self, size: tuple[int, int]) -> tuple[p3d.GraphicsOutput, p3d.DisplayRegion, p3d.Texture]:
        if size not in self._outputs:
            if len(self._outputs) == _KEPT_BUFFERS:
                self._engine.remove_window(self._outputs.pop(next(iter(self._outputs)))[0])
            properties = p3d.FrameBufferProperties()
            properties.set_rgb_color(True)
            properties.set_depth_bits(16)
            window = p3d.WindowProperties(size=(size[0] * _SMOOTHING, size[1] * _SMOOTHING))
            output = self._engine.make_output(
                self._display, "frames", 0, properties, window, p3d.GraphicsPipe.BF_refuse_window
            )
            output.set_clear_color((0.82, 0.8, 0.76, 1))
            target = p3d.Texture()
            output.add_render_texture(target, p3d.GraphicsOutput.RTM_copy_ram)
            self._outputs[size] = output, output.make_display_region(), target
        return self._outputs[size]


@cache
def shared_renderer() -> Renderer:
    return Renderer()
