// Pans and zooms a picture with the mouse, the wheel, fingers and keys.

type Point = readonly [x: number, y: number];

const [MARGIN, MOST_SCALE, KEY_ZOOM] = [28, 2.5, 1.3];
/** Below the first scale a box cannot be read, and at the second it reads well. */
const [LEGIBLE, COMFORTABLE] = [0.4, 0.85];
/** A press that moves less is a click. */
const LEAST_DRAG = 4;

export class Viewport {
  /** A point of the picture is at `x + scale * point` in the frame. */
  private x = 0;
  private y = 0;
  private scale = 1;
  /** Whether the reader has left it as `fit` made it. */
  private fitted = true;
  /** Whether the last press moved the picture, so that its click means nothing. */
  dragged = false;

  constructor(
    private readonly frame: SVGSVGElement,
    private readonly picture: SVGGElement,
    private readonly size: { readonly width: number; readonly height: number },
    private readonly onChange: (x: number, y: number, width: number, height: number) => void,
  ) {
    this.followPointers();
    const onWheel = (event: WheelEvent): void => {
      event.preventDefault();
      const pixels = event.deltaMode === 0 ? event.deltaY : 30 * event.deltaY;
      this.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), this.within(event));
    };
    frame.addEventListener('wheel', onWheel, { passive: false });
    frame.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
      if (ctrlKey || metaKey) return;
      if (key === '+' || key === '=') this.zoom(KEY_ZOOM);
      if (key === '-') this.zoom(1 / KEY_ZOOM);
      if (key === '0') this.fit();
    });
  }

  /** The scale at which all of it shows. */
  private get fitting(): number {
    const { clientWidth, clientHeight } = this.frame;
    const across = (clientWidth - 2 * MARGIN) / this.size.width;
    return Math.max(1e-3, Math.min(across, (clientHeight - 2 * MARGIN) / this.size.height, 1.25));
  }

  fit(): void {
    this.centre([this.size.width / 2, this.size.height / 2], this.fitting);
    this.fitted = true;
  }

  /** After the frame has changed its size. */
  adjust(): void {
    if (this.fitted) this.fit();
    else this.moveTo(this.x, this.y);
  }

  centre([x, y]: Point, scale = this.scale): void {
    this.scale = scale;
    this.moveTo(this.frame.clientWidth / 2 - scale * x, this.frame.clientHeight / 2 - scale * y);
  }

  /** Moves only if the box is not wholly in view, or too small to read. */
  reveal(box: { x: number; y: number; width: number; height: number }): void {
    const { clientWidth, clientHeight } = this.frame;
    const [x, y] = [this.x + this.scale * box.x, this.y + this.scale * box.y];
    const across = Math.abs(x - clientWidth / 2) + (this.scale * box.width) / 2;
    const down = Math.abs(y - clientHeight / 2) + (this.scale * box.height) / 2;
    if (this.scale < LEGIBLE) this.centre([box.x, box.y], COMFORTABLE);
    else if (across > clientWidth / 2 || down > clientHeight / 2) this.centre([box.x, box.y]);
  }

  zoom(factor: number, around?: Point): void {
    const [x, y] = around ?? [this.frame.clientWidth / 2, this.frame.clientHeight / 2];
    const scale = Math.max(this.fitting / 2, Math.min(MOST_SCALE, this.scale * factor));
    const change = scale / this.scale;
    this.scale = scale;
    this.moveTo(x + change * (this.x - x), y + change * (this.y - y));
  }

  private moveTo(x: number, y: number): void {
    const { scale, frame } = this;
    [this.x, this.y, this.fitted] = [x, y, false];
    frame.classList.toggle('far', scale < LEGIBLE / 1.5);
    this.picture.setAttribute('transform', `translate(${x} ${y}) scale(${scale})`);
    this.onChange(-x / scale, -y / scale, frame.clientWidth / scale, frame.clientHeight / scale);
  }

  private within({ clientX, clientY }: MouseEvent): Point {
    const { left, top } = this.frame.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  private followPointers(): void {
    const pointers = new Map<number, Point>();
    const distance = (a: Point, b: Point): number => Math.hypot(a[0] - b[0], a[1] - b[1]);
    this.frame.addEventListener('pointerdown', (event) => {
      if (event.isPrimary) pointers.clear();
      if (event.button === 0) pointers.set(event.pointerId, this.within(event));
      this.dragged = false;
    });
    this.frame.addEventListener('pointermove', (event) => {
      const [was, now] = [pointers.get(event.pointerId), this.within(event)];
      if (!was || !event.buttons || (!this.dragged && distance(was, now) < LEAST_DRAG)) return;
      this.dragged = true;
      this.frame.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, now);
      const other = [...pointers.values()].find((point) => point !== now);
      if (other) this.zoom(distance(now, other) / (distance(was, other) || 1), other);
      else this.moveTo(this.x + now[0] - was[0], this.y + now[1] - was[1]);
    });
    for (const end of ['pointerup', 'pointercancel'] as const)
      this.frame.addEventListener(end, ({ pointerId }) => pointers.delete(pointerId));
  }
}
