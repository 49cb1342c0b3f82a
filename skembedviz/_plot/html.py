"""A map as one web page that works offline, built from Bokeh's own parts."""

import base64
import io
import os
import uuid
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator
from PIL import Image

from .._utils.blocks import slices
from .._utils.rows import n_rows
from .._utils.validation import Array, check_same_length
from .colors import SCORES, ClassColors, Coloring, ValueColors
from .frame import data_extent, padded_limits
from .legends import LARGEST, RANK_TICKS
from .points import drawing_order
from .scene import Scene
from .targets import FEW_CLASSES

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
    scene: Scene, rows: Array, colorings: dict[str, Coloring], hover_text: Any
) -> dict[str, Any]:
    x, y = scene.points[rows, :2].T
    about = ["\n".join(scene.describe(row)) for row in rows.tolist()]
    if hover_text is not None:
        texts = list(hover_text)
        about = [
            f"{texts[row]}\n{known}" for row, known in zip(rows, about, strict=True)
        ]
    columns = {"x": x, "y": y, "about": about}
    columns |= {f"by_{name}": _packed(c.rgba(rows)) for name, c in colorings.items()}
    if scene.source is not None:
        columns["image"] = [
            _data_url(image)
            for part in slices(len(rows), 64)
            for image in scene.source.load(
                rows[part].tolist(), False, scene.options.image_kwargs
            )
        ]
    return columns


def _color_bar(coloring: ValueColors) -> Any:
    """Return a key to the scale; it runs from 0 to 1, with ticks at the real values."""
    from bokeh.models import ColorBar, FixedTicker, LinearColorMapper

    scale: Any = coloring.scale
    target = coloring.target
    low, high = scale.get_clim()
    ticks = MaxNLocator(6).tick_values(low, high)
    if target.is_date:
        ticks = dates.AutoDateLocator().tick_values(*dates.num2date([low, high]))
    elif coloring.chance == 0.5:
        ticks = RANK_TICKS
    named = {t: target.format(t) for t in ticks if low <= t <= high}
    if coloring.chance:
        named = {
            t: name for t, name in named.items() if abs(t - coloring.chance) > 0.04
        }
        named[coloring.chance] = "chance"
    labels: dict[Any, Any] = {float(scale.norm(t)): name for t, name in named.items()}
    palette = [to_hex(color) for color in scale.cmap(np.linspace(0, 1, 256))]
    return ColorBar(
        color_mapper=LinearColorMapper(palette=palette, low=0, high=1),
        ticker=FixedTicker(ticks=list(labels)),
        major_label_overrides=labels,
        width=14,
    )


def _add_legend(plot: Any, markers: Any, coloring: ClassColors, rows: Array) -> None:
    """Add a legend whose entries hide their class.

    All rows are in one renderer, so that no class is painted over another. Each
    entry switches an invisible stand-in, and a filter follows those.
    """
    from bokeh.models import CustomJS, CustomJSFilter, Legend, LegendItem

    target = coloring.target
    n = len(target.present)
    codes = [*target.largest(n if n <= FEW_CLASSES else LARGEST)]
    entries = [(target.name(code), coloring.palette[code]) for code in codes]
    group = np.full(len(coloring.palette), len(codes), dtype=np.int32)
    group[codes] = np.arange(len(codes))
    if n > len(codes):
        entries.append((f"and {n - len(codes):,} more", (1, 1, 1, 1)))
    if target.counts[-1]:
        group[-1] = len(entries)
        entries.append((target.name(len(target.classes)), coloring.palette[-1]))
    markers.data_source.data["group"] = group[target.codes[rows]]
    switches = [
        plot.scatter([np.nan], [np.nan], color=to_hex(color), size=9)
        for _, color in entries
    ]
    shown = markers.view.filter = CustomJSFilter(
        args={"switches": switches},
        code="return Array.from(source.data.group, (g) => switches[g].visible)",
    )
    refresh = CustomJS(args={"shown": shown}, code="shown.change.emit()")
    for switch in switches:
        switch.js_on_change("visible", refresh)
    items = [
        LegendItem(label={"value": name}, renderers=[s])
        for (name, _), s in zip(entries, switches, strict=True)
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


def _page(scene: Scene, heading: list[str], hover_text: Any) -> Any:
    from bokeh.layouts import column
    from bokeh.models import CustomJS, Div, HoverTool, RadioButtonGroup, WheelZoomTool
    from bokeh.plotting import figure

    names = ["y", *(SCORES if scene.report else ())]
    colorings = {name: scene.coloring_by(name) for name in names}
    rows = drawing_order(scene.drawn_rows(), scene.coloring)
    first = scene.options.color_by
    extent = data_extent(scene.points[:, :2], scene.options.limits == "robust")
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
        source=_columns(scene, rows, colorings, hover_text),
        size=float(np.clip(55 * len(rows) ** -0.3, 2.5, 10)),
        fill_color=f"by_{first}",
        fill_alpha=0.8,
        line_color=None,
        name="rows",
    )
    tooltip = (IMAGE if scene.source else "") + TOOLTIP
    plot.add_tools(
        HoverTool(renderers=[markers], tooltips=tooltip, limit=1, visible=False)
    )
    if scene.target and isinstance(scene.target_colors, ClassColors):
        _add_legend(plot, markers, scene.target_colors, rows)
    bars = {
        n: _color_bar(c) for n, c in colorings.items() if isinstance(c, ValueColors)
    }
    for name, bar in bars.items():
        bar.visible = name == first
        plot.add_layout(bar, "right")

    looks = ({"font-size": "18px"}, {"color": "#666"})
    parts: list[Any] = [
        Div(text=text, render_as_text=True, disable_math=True, styles=look)
        for text, look in zip(heading, looks, strict=True)
    ]
    if len(names) > 1:
        own = "class" if isinstance(scene.target_colors, ClassColors) else "value"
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
    scene: Scene, path: str | os.PathLike, heading: list[str], hover_text: Any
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
            page = _page(scene, heading, hover_text)
            file.write(file_html(page, INLINE, heading[0] or "Embedding"))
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
