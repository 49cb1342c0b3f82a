"""The start of a text, in the room that a figure has for it."""

import textwrap

WIDE = "\u2e80"  # from here on, a character takes the room of two


def excerpt(text: str, width: int, n_lines: int) -> str:
    """Return the start of ``text`` in so many lines of ``width`` narrow characters."""
    start = text[: 4 * width * n_lines]
    words = "".join(c if c.isprintable() else " " for c in start).split()
    if max(start, default="") >= WIDE:
        width //= 2
    lines = textwrap.wrap(" ".join(words), width)
    if len(lines) > n_lines or len(start) < len(text):
        return "\n".join(lines[:n_lines]) + "…"
    return "\n".join(lines)
