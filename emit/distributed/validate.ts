// Checks every precondition of the program form, so that no target has to.
import { InputError } from '../../src/errors.js';
import { demand, isNatural, show, Violation } from './checks/demand.js';
import { checkStep, checkTensor } from './checks/steps.js';
import { Lifetimes } from './checks/storage.js';
import { hasNaturalOrder, product, tensorsOf } from './layout.js';
import { stretchesOf } from './lifetimes.js';
import type { DistributedProgram, DistributedTensor } from './program.js';

const hasReverseOrder = ({ order }: DistributedTensor): boolean =>
  order.every((mode, position) => mode === order.length - 1 - position);

/** Throws an InputError that names the first step to break a rule of the program form. */
export function validateProgram(program: DistributedProgram): void {
  const { grid, inputs, outputs, steps, constants = [], memoryLimit = Infinity } = program;
  let place = 'the grid';
  try {
    demand(
      grid.length > 0 && grid.every((side) => isNatural(side) && side > 0),
      `its sides must be one or more positive integers, not ${show(grid)}`,
    );
    place = 'the memory limit';
    demand(memoryLimit >= 0, `it must be a number of elements, not ${memoryLimit}`);
    const parameters = [...inputs, ...outputs];
    const inCOrder = product(grid) === 1 && parameters.every(hasReverseOrder);
    const names = new Set<string>();
    const temporaries = new Set(steps.flatMap(tensorsOf).filter((it) => !parameters.includes(it)));
    for (const tensor of [...parameters, ...temporaries]) {
      place = `tensor ${tensor.name}`;
      demand(!names.has(tensor.name), 'its name is used twice');
      names.add(tensor.name);
      checkTensor(grid, tensor);
      demand(
        inCOrder || hasNaturalOrder(tensor) || temporaries.has(tensor),
        'inputs and outputs must all be in natural local order or, on one process, all in reverse',
      );
    }
    for (const constant of constants) {
      place = `tensor ${constant.name}`;
      demand(inputs.includes(constant), 'it is a constant, but not an input');
    }

    const lifetimes = new Lifetimes(inputs, outputs, constants);
    let position = 0;
    for (const stretch of stretchesOf(program)) {
      for (const placed of stretch.steps) {
        place = `step ${++position}, ${placed.step.op} (${placed.step.equation})`;
        if (placed === stretch.steps[0]) lifetimes.enter(stretch);
        checkStep(grid, placed.step);
        lifetimes.advance(placed);
      }
      place = `the loop that ends at step ${position}`;
      lifetimes.leave(stretch);
    }
    place = 'at its end';
    lifetimes.finish();
  } catch (error) {
    if (!(error instanceof Violation)) throw error;
    throw new InputError(`invalid distributed program: ${place}: ${error.message}`);
  }
}
