// Placed tasks as calls of kernels, in their loops.
import { type ArrayView, code, type ElementType, type Value } from '../../loops/index.js';
import { costText } from '../../text.js';
import { lastOf, type Nested, nested, reachOf } from '../passes.js';
import { slideOnGrid } from './gpu/slide.js';
import { kernelBody, type Scope, startOf } from './kernels.js';
import type { Shared } from './lanes.js';
import { Sizes } from './sizes.js';
import { endOf, type PlacedSection, type PlacedTask, type Slide } from './storage.js';
import { type Buffer, buffersOf, storageOf, type Task } from './tasks.js';

export interface Frame extends Pick<Scope, 'device'> {
  readonly type: ElementType;
  readonly workspace: ArrayView;
  /** For the buffers that have no place in the workspace. */
  arrayOf(buffer: Buffer): ArrayView;
  /** Whether there may be more threads than a loop has lanes. Those then allocate their storage. */
  readonly mayAllocate: boolean;
  /** Whether this is the work of one thread. */
  readonly isAlone?: boolean;
}

type Item = Task | Shared;

export class Calls {
  /** How much of the workspace the calls so far use. */
  length = 0;
  private readonly sizes = new Sizes();

  constructor(private readonly frame: Frame) {}

  run(sections: readonly PlacedSection<Item>[]): void {
    this.parts(
      nested(sections, ({ loop }) => loop),
      [],
    );
  }

  private parts(parts: readonly Nested<PlacedSection<Item>>[], passes: readonly Value[]): void {
    for (const part of parts) {
      if ('loop' in part) {
        const { loop } = part;
        const count = loop.order ? passes[passes.length - 1].plus(reachOf(loop)) : loop.count;
        code.for('pass', count, (pass) => this.parts(part.parts, [...passes, pass]));
      } else for (const task of part.item.tasks) this.call(task, passes);
      if (passes.length === 0 || part !== parts.at(-1)) this.slide(lastOf(part).slidesAfter);
    }
  }

  private slide(slides: readonly Slide[]): void {
    const { workspace, device } = this.frame;
    for (const slide of slides) {
      const [from, to] = [workspace.from(slide.offset), workspace.from(slide.to)];
      if (device === 'gpu') slideOnGrid(workspace, slide);
      else code.for('i', slide.length, (i) => to.at(i).set(from.at(i)));
    }
  }

  private call(
    { task, offsets, spare: gap, slidesBefore }: PlacedTask<Item>,
    passes: readonly Value[],
  ): void {
    const { type, workspace, isAlone, device } = this.frame;
    const arrayOf = (buffer: Buffer): ArrayView => {
      if (buffer.alias) {
        const { whole, window, depth } = buffer.alias;
        return arrayOf(whole).from(
          startOf(window, passes[depth]).times(whole.strides[window.mode]),
        );
      }
      const offset = offsets.get(buffer);
      return offset === undefined ? this.frame.arrayOf(buffer) : workspace.from(offset);
    };
    this.slide(slidesBefore);
    this.length = Math.max(this.length, endOf(offsets));
    if (task.kind === 'shared') return this.share(task, arrayOf);

    const buffers = buffersOf(task);
    const own = buffers.map((buffer, n) => code[n === 0 ? 'array' : 'input'](buffer.name, type));
    const spare = { array: code.array('partial', type), length: gap.length, taken: 0, isAlone };
    const step = `step${task.number}`;
    const kernel = code.kernel(step, [...own, spare.array], () => {
      code.describe(`${task.step.equation}  (cost ${costText(task.step.cost)})`);
      const arrayOf = (buffer: Buffer): ArrayView => own[buffers.indexOf(buffer)];
      kernelBody(task, { arrayOf, passes, spare, sizes: this.sizes, device });
    });
    kernel(...buffers.map(arrayOf), workspace.from(gap.offset));
    if (spare.taken > 0) this.length = Math.max(this.length, gap.offset + spare.taken);
  }

  /** Each pass fills a block of its own, so threads may take them in any order. */
  private share({ loop, sections, length, buffers }: Shared, arrayOf: Frame['arrayOf']): void {
    const { type, mayAllocate } = this.frame;
    const { count, lanes = 1 } = loop;
    const [storage, ...older] = buffers;
    const tasks = sections.flatMap((section) => section.tasks.map(({ task }) => task));
    const own = older.map((buffer) =>
      code[tasks.some(({ target }) => storageOf(target.buffer) === buffer) ? 'array' : 'input'](
        buffer.name,
        type,
      ),
    );
    const [workspace, taken] = [code.array('blocks', type), code.array('taken', 'i32')];
    const inner = new Calls({
      ...this.frame,
      workspace,
      arrayOf: (it) => own[older.indexOf(it)],
      isAlone: true,
    });
    const [body] = nested(sections, (section) => section.loop).filter((part) => 'loop' in part);
    const work = code.kernel(
      `passes${tasks.at(0)?.number ?? ''}`,
      [...own, workspace, taken],
      () => {
        code.describe(
          'The passes of a loop that one thread takes. Later ones may be longer, so they go first.',
        );
        code.while(true, () => {
          const pass = code.let('pass', code.value(count - 1).minus(taken.at(0).atomic('add', 1)));
          code.if(pass.lt(0), code.break);
          inner.parts(body.parts, [pass]);
        });
      },
    );

    const counter = code.scratch('taken', 'i32', 1);
    counter.at(0).set(0);
    const lane = (blocks: ArrayView): void => work(...older.map(arrayOf), blocks, counter);
    code.parallel('lane', code.threads.min(mayAllocate ? count : lanes), (n) =>
      code.if(
        !mayAllocate || n.lt(lanes),
        () => lane(arrayOf(storage).from(n.times(length))),
        () => lane(code.scratch('blocks', type, Math.max(1, length))),
      ),
    );
  }
}
