// Colors as 0xRRGGBB. Those of the figure suit a white ground, so a dark page lightens them.

const THEMES = {
  light: { ground: 0xffffff, ink: 0x1b1d21, faint: 0xe2e4e8, alert: 0xd61a33 },
  dark: { ground: 0x15171b, ink: 0xeceef1, faint: 0x2f333a, alert: 0xff6b7d },
};
// The grays of rows that have no value, which must stay dimmer than the others.
const DARK_GRAYS = new Map([[0x9e9e9e, 0x6c7078], [0xcccccc, 0x484c54]]);
const LUMINANCE = [0.2126, 0.7152, 0.0722];

const theme = () => (state.isDark ? THEMES.dark : THEMES.light);
const toLinear = (level) => (level / 255) ** 2.2;
const toLevel = (linear) => Math.round(255 * linear ** (1 / 2.2));

// The luminance rises from 0 to 0.15, a contrast of 3 with the ground, and less for
// lighter colors, so that a scale keeps its order. White is mixed in only where the
// hue itself cannot get so bright.
function onDark(color) {
  if (DARK_GRAYS.has(color)) return DARK_GRAYS.get(color);
  const luminanceOf = (parts) => parts.reduce((sum, part, i) => sum + part * LUMINANCE[i], 0);
  const parts = [color >> 16, (color >> 8) & 255, color & 255].map(toLinear);
  const own = luminanceOf(parts);
  const wanted = own + 0.15 * (1 - own) ** 3;
  const gain = own ? Math.min(wanted / own, 1 / Math.max(...parts)) : 1;
  const white = own < 1 ? (wanted - gain * own) / (1 - gain * own) : 0;
  const [red, green, blue] = parts.map((part) => toLevel(Math.max(gain * part + white * (1 - gain * part), 0)));
  return (red << 16) | (green << 8) | blue;
}

const darkPaletteOf = remembered((column) => Uint32Array.from(column.palette, onDark));
const paletteOf = (column) => (state.isDark ? darkPaletteOf(column) : column.palette);

function cssColor(color) {
  return `#${(state.isDark ? onDark(color) : color).toString(16).padStart(6, "0")}`;
}

function cssColorOfRow(row) {
  const { palette, colors } = state.color;
  return cssColor(palette[colors[row]]);
}

function cssColorOfClass(column, code) {
  return cssColor(column.classColors[code]);
}
