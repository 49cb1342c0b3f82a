"""A map as one web page that works offline, built from Bokeh's own parts."""

import base64
import io
import os
import uuid
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator
from PIL import Image

from .._scene import (
    Classes,
    Coloring,
    LegendEntry,
    MapOptions,
    Scene,
    data_extent,
    padded_limits,
)
from .._utils import Array, ColumnLike, check_same_length, format_number, n_rows

if TYPE_CHECKING:
    from bokeh.models import ColorBar, Column, GlyphRenderer, Plot

MAX_ROWS = 100_000
IMAGE_SIDE = 64  # pixels
WIDTH, HEIGHT = 720, 620
# Bokeh escapes the value of every field, so users' text cannot become markup.
TOOLTIP = '<div style="white-space: pre-wrap; max-width: 24em">@about</div>'
IMAGE = '<img src="@image" style="width: 84px; height: 84px; object-fit: contain">'


def _data_url(image: Image.Image | None) -> str:
    image = image.copy() if image else Image.new("RGBA", (1, 1))
    image.thumbnail((IMAGE_SIDE, IMAGE_SIDE))
    pixels, kind = np.asarray(image), "png"
    if pixels[..., 3].min() == 255:
        is_gray = (pixels[..., :1] == pixels[..., 1:3]).all()
        image = image.convert("L" if is_gray else "RGB")
        kind = "jpeg" if max(image.size) > 32 else "png"
    buffer = io.BytesIO()
    image.save(buffer, kind, quality=85)
    return f"data:image/{kind};base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _packed(rgba: Array) -> Array:
    """Return colors as the 32-bit RGBA integers that Bokeh takes."""
    return (255 * rgba).round().astype(np.uint8).view(">u4")[:, 0].astype(np.uint32)


def _columns(
    scene: Scene,
    options: MapOptions,
    rows: Array,
    colorings: dict[str, Coloring],
    hover_text: ColumnLike,
) -> dict[str, Any]:
    """Return what the page holds of these rows, a column for each fact."""
    x, y = scene.points[rows, :2].T
    about = ["\n".join(scene.describe(row)) for row in rows.tolist()]
    if hover_text is not None:
        texts = list(hover_text)
        about = [
            f"{texts[row]}\n{known}" for row, known in zip(rows, about, strict=True)
        ]
    columns = {"x": x, "y": y, "about": about}
    columns |= {f"by_{name}": _packed(c.rgba(rows)) for name, c in colorings.items()}
    if scene.images is not None:
        columns["image"] = scene.images.load_all(rows, options.image_kwargs, _data_url)
    return columns


def _color_bar(coloring: Coloring, scale: ScalarMappable) -> "ColorBar":
    """Return a key to the scale; it runs from 0 to 1, with ticks at the real values."""
    from bokeh.models import ColorBar, FixedTicker, LinearColorMapper

    low, high = scale.get_clim()
    ticks = coloring.ticks() or {
        tick: format_number(tick) for tick in MaxNLocator(6).tick_values(low, high)
    }
    shown = {tick: name for tick, name in ticks.items() if low <= tick <= high}
    places = np.asarray(scale.norm(np.array(list(shown)))).tolist()
    labels = dict(zip(places, shown.values(), strict=True))
    palette = [to_hex(color) for color in scale.cmap(np.linspace(0, 1, 256))]
    return ColorBar(
        color_mapper=LinearColorMapper(palette=palette, low=0, high=1),
        ticker=FixedTicker(ticks=list(labels)),
        major_label_overrides=labels,
        width=14,
    )


def _add_legend(
    plot: "Plot", markers: "GlyphRenderer", entries: list[LegendEntry], codes: Array
) -> None:
    """Add a legend whose entries hide their class.

    All rows are in one renderer, so that no class is painted over another. Each
    entry switches an invisible stand-in, and a filter follows those.
    """
    from bokeh.models import CustomJS, CustomJSFilter, Legend, LegendItem

    group = np.zeros(codes.max() + 1, dtype=np.int32)  # the entry of each code
    for position, entry in enumerate(entries):
        group[[code for code in entry.codes if code < len(group)]] = position
    markers.data_source.data["group"] = group[codes]
    switches = [
        plot.scatter([np.nan], [np.nan], color=to_hex(entry.color or "white"), size=9)
        for entry in entries
    ]
    shown = markers.view.filter = CustomJSFilter(
        args={"switches": switches},
        code="return Array.from(source.data.group, (g) => switches[g].visible)",
    )
    refresh = CustomJS(args={"shown": shown}, code="shown.change.emit()")
    for switch in switches:
        switch.js_on_change("visible", refresh)
    items = [
        LegendItem(label={"value": entry.name}, renderers=[switch])
        for entry, switch in zip(entries, switches, strict=True)
    ]
    legend = Legend(
        items=items,
        click_policy="hide",
        location="top",
        border_line_color=None,
        spacing=0,
        label_height=16,
        glyph_height=16,
    )
    plot.add_layout(legend, "right")


def _page(scene: Scene, options: MapOptions, hover_text: ColumnLike) -> "Column":
    from bokeh.layouts import column
    from bokeh.models import CustomJS, Div, HoverTool, RadioButtonGroup, WheelZoomTool
    from bokeh.plotting import figure

    colorings = scene.all_colorings()
    names = list(colorings)
    rows = scene.in_drawing_order(scene.drawn_rows())
    first = scene.color_by
    extent = data_extent(scene.points[:, :2], options.limits == "robust")
    x_range, y_range = map(tuple, padded_limits(extent, WIDTH / HEIGHT).T.tolist())
    zoom = WheelZoomTool()
    plot = figure(
        frame_width=WIDTH,
        frame_height=HEIGHT,
        x_range=x_range,
        y_range=y_range,
        tools=["pan", zoom, "reset", "save"],
        toolbar_location="left",
        x_axis_type=None,
        y_axis_type=None,
        active_scroll=zoom,
        name="map",
    )
    plot.toolbar.logo = None
    markers = plot.scatter(
        "x",
        "y",
        source=_columns(scene, options, rows, colorings, hover_text),
        size=float(np.clip(55 * len(rows) ** -0.3, 2.5, 10)),
        fill_color=f"by_{first}",
        fill_alpha=0.8,
        line_color=None,
        name="rows",
    )
    tooltip = (IMAGE if scene.images else "") + TOOLTIP
    plot.add_tools(
        HoverTool(renderers=[markers], tooltips=tooltip, limit=1, visible=False)
    )
    if isinstance(scene.target, Classes):
        entries = colorings["y"].legend_entries()
        _add_legend(plot, markers, entries, scene.target.codes[rows])
    bars = {
        name: _color_bar(coloring, coloring.scale)
        for name, coloring in colorings.items()
        if coloring.scale is not None
    }
    for name, bar in bars.items():
        bar.visible = name == first
        plot.add_layout(bar, "right")

    heading = (scene.title or "", " · ".join(scene.caption))
    looks = ({"font-size": "18px"}, {"color": "#666"})
    parts: list[Any] = [
        Div(text=text, render_as_text=True, disable_math=True, styles=look)
        for text, look in zip(heading, looks, strict=True)
    ]
    if len(names) > 1:
        own = "value" if "y" in bars else "class"
        switch = RadioButtonGroup(labels=[own, *names[1:]], active=names.index(first))
        code = """const name = names[cb_obj.active]
            glyph.fill_color = {field: "by_" + name}
            bars.forEach((bar, i) => { bar.visible = barred[i] == name })"""
        args = {
            "names": names,
            "glyph": markers.glyph,
            "bars": [*bars.values()],
            "barred": [*bars],
        }
        switch.js_on_change("active", CustomJS(args=args, code=code))
        parts.append(switch)
    return column(*parts, plot)


def save_page(
    scene: Scene, options: MapOptions, path: str | os.PathLike, hover_text: ColumnLike
) -> None:
    """Write the page, leaving a file already at ``path`` intact if that fails."""
    if hover_text is not None:
        if isinstance(hover_text, str) or len(getattr(hover_text, "shape", (0,))) != 1:
            raise TypeError("hover_text must be a sequence with one text for each row.")
        check_same_length(
            len(scene.points), "the embedding", hover_text=n_rows(hover_text)
        )
    try:
        from bokeh.embed import file_html
        from bokeh.resources import INLINE
    except ImportError as error:
        raise ImportError(
            'save_html needs Bokeh, from the extra "html": pip install "bokeh>=3.8"'
        ) from error
    path = Path(path).resolve()
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("x", encoding="utf-8") as file:
            page = _page(scene, options, hover_text)
            file.write(file_html(page, INLINE, scene.title or "Embedding"))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_page_size(n_samples: int) -> None:
    """Refuse a map that a browser could not handle."""
    if n_samples > MAX_ROWS:
        raise ValueError(
            f"save_html takes at most {MAX_ROWS:,} rows; this map has {n_samples:,}. "
            f"Subsample it: rows = np.random.default_rng(0).choice({n_samples}, "
            f"{MAX_ROWS}, replace=False), then "
            "EmbeddingDisplay(embedding[rows], y=y[rows]).save_html(path)."
        )
