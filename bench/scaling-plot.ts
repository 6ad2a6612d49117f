// Predicted time against processes as SVG, with both axes logarithmic.

export interface Point {
  readonly processes: number;
  readonly seconds: number;
  /** The part of `seconds` that goes to collectives. */
  readonly communication: number;
}

const [WIDTH, HEIGHT] = [760, 480];
const FRAME = { left: 84, right: 724, top: 84, bottom: 420 };
const [BLUE, ORANGE, GREY] = ['#0072b2', '#d55e00', '#666'];

const escape = (text: string): string => text.replace(/[&<>]/g, (c) => `&#${c.charCodeAt(0)};`);
const label = (x: number, y: number, text: string, attributes: string): string =>
  `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" ${attributes}>${escape(text)}</text>`;

/** `points` begin with one process, which gives the ideal line. */
export function scalingPlot(points: readonly Point[], notes: readonly string[]): string {
  const series = [
    { name: 'predicted time', colour: BLUE, of: (point: Point) => point.seconds },
    { name: 'of which collectives', colour: ORANGE, of: (point: Point) => point.communication },
    { name: 'ideal', colour: GREY, of: ({ processes }: Point) => points[0].seconds / processes },
  ];
  const all = series.flatMap(({ of }) => points.map(of)).filter((seconds) => seconds > 0);
  const low = Math.floor(Math.log10(Math.min(...all)));
  const high = Math.ceil(Math.log10(Math.max(...all)));
  const most = points[points.length - 1].processes;
  const x = (processes: number): number =>
    FRAME.left + ((FRAME.right - FRAME.left) * Math.log(processes)) / Math.log(most);
  const y = (seconds: number): number =>
    FRAME.bottom - ((FRAME.bottom - FRAME.top) * (Math.log10(seconds) - low)) / (high - low);

  const verticals = points.map(
    ({ processes }) =>
      `<path d="M${x(processes).toFixed(1)} ${FRAME.top}V${FRAME.bottom}" stroke="#ddd"/>` +
      label(
        x(processes),
        FRAME.bottom + 20,
        processes.toLocaleString('en-US'),
        'text-anchor="middle"',
      ),
  );
  const horizontals = Array.from({ length: high - low + 1 }, (_, n) => 10 ** (low + n)).map(
    (seconds) =>
      `<path d="M${FRAME.left} ${y(seconds).toFixed(1)}H${FRAME.right}" stroke="#ddd"/>` +
      label(
        FRAME.left - 8,
        y(seconds) + 4,
        seconds.toLocaleString('en-US', { maximumSignificantDigits: 1 }),
        'text-anchor="end"',
      ),
  );
  const lines = series.flatMap(({ name, colour, of }, n) => {
    const places = points
      .filter((point) => of(point) > 0)
      .map((point) => [x(point.processes).toFixed(1), y(of(point)).toFixed(1)]);
    const isIdeal = colour === GREY;
    const stroke = `fill="none" stroke="${colour}" stroke-width="2"${isIdeal ? ' stroke-dasharray="6 4"' : ''}`;
    const key = { x: FRAME.right - 190, y: FRAME.top + 22 + 20 * n };
    return [
      `<polyline points="${places.join(' ')}" ${stroke}/>`,
      ...(isIdeal ? [] : places).map(
        ([cx, cy]) => `<circle cx="${cx}" cy="${cy}" r="3.5" fill="${colour}"/>`,
      ),
      `<path d="M${key.x} ${key.y}h30" ${stroke}/>${label(key.x + 38, key.y + 4, name, '')}`,
    ];
  });
  const middle = { x: (FRAME.left + FRAME.right) / 2, y: (FRAME.top + FRAME.bottom) / 2 };
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="13">`,
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    label(
      FRAME.left,
      28,
      'One CCSD iteration: a prediction, not a measurement',
      'font-size="17" font-weight="bold"',
    ),
    ...notes.map((note, n) => label(FRAME.left, 50 + 17 * n, note, `fill="${GREY}"`)),
    ...verticals,
    ...horizontals,
    ...lines,
    label(middle.x, HEIGHT - 14, 'processes, with one core each', 'text-anchor="middle"'),
    label(-middle.y, 22, 'predicted seconds', 'text-anchor="middle" transform="rotate(-90)"'),
    '</svg>\n',
  ].join('\n');
}
