import { describe, expect, it } from 'vitest';
import { messageElements, peakElements, stepElements } from '../../emit/distributed/demands.js';
import { validateProgram } from '../forms.js';
import { longMessages, matrixProduct } from './examples.js';
import { assemble, tensor } from './random-programs.js';

describe('the elements on the fullest process', () => {
  it('include the message buffers', () => {
    // A 4 + B 10 + C 6 + partial 10, and then three slots for pieces of 6.
    expect(stepElements(matrixProduct(2, 3, 5))).toEqual([30, 30, 48]);
    expect(peakElements(matrixProduct(2, 3, 5))).toBe(48);
  });

  it('keep a resident to the end, and an older temporary to the end of its loop', () => {
    const [x, y, resident, older] = ['x', 'y', 'resident', 'older'].map((n) => tensor(n, [100]));
    const [first, second] = ['first', 'second'].map((name) => tensor(name, [10]));
    const loop = { count: 10 };
    const program = assemble(
      [1],
      [x],
      [y],
      [
        { op: 'transpose', source: x, target: resident, once: true },
        { op: 'transpose', source: resident, target: older },
        { op: 'slice', source: older, target: first, mode: 0, loop },
        { op: 'transpose', source: first, target: second, loop },
        { op: 'insert', source: second, target: y, mode: 0, accumulate: false, loop },
        { op: 'transpose', source: x, target: y },
      ],
    );
    validateProgram({ ...program, constants: [x] });
    expect(stepElements(program)).toEqual([300, 400, 410, 420, 410, 300]);
  });

  it('take small buffers for long messages, and none for those that travel in place', () => {
    const { grid, steps } = longMessages();
    const buffers = steps
      .filter(({ op }) => op !== 'transpose')
      .map((step) => [step.op, messageElements(grid, step) / 2 ** 16]);
    expect(buffers).toEqual([
      ['allGather', 2],
      ['allToAll', 2],
      ['permutation', 0],
      ['permutation', 4],
      ['allReduce', 0],
      ['allReduce', 2],
      ['reduceScatter', 3],
    ]);
  });
});
