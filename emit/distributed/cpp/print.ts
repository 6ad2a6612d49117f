// Prints a program as C++: a class and a function that users call, and a driver around them.
import { match, P } from 'ts-pattern';
import {
  braces,
  comment,
  costText,
  fileStem,
  identifier,
  identifiers,
  indent,
  stringLiteral,
} from '../../text.js';
import { hasNaturalOrder, product, writtenTensor } from '../layout.js';
import { residentsOf, type Stretch, stretchesOf } from '../lifetimes.js';
import { lastOf, type Nested, nested, nestOf } from '../passes.js';
import type { DistributedProgram, DistributedTensor, Step } from '../program.js';
import type { Dialect, Namer } from './dialect.js';
import {
  call,
  passName,
  printContraction,
  printCut,
  printElementwise,
  printRepacking,
} from './local-steps.js';

type Tensors = readonly DistributedTensor[];

export class Source {
  private readonly type: string;
  private readonly name: Namer;
  /** The inputs that the class is made with, and the inputs and outputs that it is called with. */
  private readonly fixed: Tensors;
  private readonly varying: Tensors;
  private readonly parameters: Tensors;

  constructor(
    private readonly program: DistributedProgram,
    private readonly dialect: Dialect,
    private readonly title: string,
  ) {
    const { inputs, outputs, steps, constants = [] } = program;
    this.type = identifier(`prepared_${title}`);
    const given = [...inputs, ...steps.map(writtenTensor)].map(({ name }) => name);
    const passes = steps.flatMap(({ loop }) => nestOf(loop).map((_, depth) => passName(depth)));
    const names = identifiers(given, [this.type, 'storage', 'pass', ...passes]);
    this.name = (tensor) => names.get(tensor.name) ?? identifier(tensor.name);
    this.parameters = [...inputs, ...outputs];
    this.fixed = inputs.filter((input) => constants.includes(input));
    this.varying = this.parameters.filter((tensor) => !constants.includes(tensor));
  }

  text(): string {
    const { program, dialect, type, name, fixed, varying } = this;
    const [stem, callee] = [fileStem(this.title), identifier(this.title)];
    return [
      `// Written by Eggwright for ${dialect.library}, on a grid of ${program.grid.join('x')} processes.`,
      `// Estimated cost: ${costText(program.steps.reduce((sum, step) => sum + step.cost, 0))}.`,
      '//',
      `//   mpicxx -std=c++17 -O3 ${stem}.cpp -o ${stem} ${dialect.buildFlags}`,
      `//   mpirun -n ${product(program.grid)} ./${stem} INPUT_FOLDER OUTPUT_FOLDER`,
      '//',
      `// To call plans::${callee} from a program of your own, define EGGWRIGHT_NO_MAIN.`,
      `#include "${dialect.header}"`,
      '',
      'namespace plans {',
      '',
      'namespace ew = eggwright;',
      '',
      ...this.planClass(),
      '',
      '// Sets the plan up and calls it once.',
      `EGGWRIGHT_RUNS_ONCE void ${callee}(${this.parameterLines(this.parameters, true)}) {`,
      ...indent([call(`${type}${braces(['grid', ...fixed.map(name)])}`, ...varying.map(name))]),
      '}',
      '',
      '}  // namespace plans',
      '',
      '#ifndef EGGWRIGHT_NO_MAIN',
      '#include "eggwright_driver.hpp"',
      '',
      'EGGWRIGHT_RUNS_ONCE int main(int argc, char** argv) {',
      ...indent(this.driver()),
      '}',
      '#endif',
      '',
    ].join('\n');
  }

  private parameterLines(tensors: Tensors, withGrid: boolean): string {
    const { program, dialect, name } = this;
    const parameters = tensors.map(
      (it) =>
        `${program.outputs.includes(it) ? '' : 'const '}${dialect.parameterType}& ${name(it)}`,
    );
    if (withGrid) parameters.unshift(`const ${dialect.gridType}& grid`);
    return parameters.map((parameter) => `\n    ${parameter}`).join(',');
  }

  private planClass(): string[] {
    const { program, dialect, type, name, fixed } = this;
    const stretches = stretchesOf(program);
    const residents = [...residentsOf(stretches)];
    const body = (once: boolean): string[] => {
      const declared = new Set(residents);
      const due = stretches.filter((it) => it.once === once);
      return nested(due, ({ loop }) => loop).flatMap((part) => this.part(part, declared));
    };
    const expect = (tensor: DistributedTensor): string =>
      call('ew::expect', 'grid', name(tensor), stringLiteral(tensor.name), ...this.layout(tensor));
    const references = ['grid', ...fixed.map(name)];
    return [
      '// The plan, set up for many calls. Making it and calling it are collective over the grid.',
      `class ${type} {`,
      ' public:',
      ...indent([
        '// Runs the set-up. The arguments must outlive this object, and stay as they are.',
        `EGGWRIGHT_RUNS_ONCE explicit ${type}(${this.parameterLines(fixed, true)})`,
        `    : ${references.map((member) => `${member}{${member}}`).join(',\n      ')} {`,
        ...indent([call('ew::expect', 'grid', braces(program.grid)), ...fixed.map(expect)]),
        ...indent([...dialect.guards(program), ...body(true)]),
        '}',
        '',
        '// The caller allocates the outputs, which are overwritten.',
        `EGGWRIGHT_RUNS_ONCE void operator()(${this.parameterLines(this.varying, false)}) {`,
        ...indent([...this.parameters.map(expect), ...body(false)]),
        '}',
        ...dialect.members(program).flatMap((member) => ['', member]),
      ]),
      '',
      ' private:',
      ...indent([
        `const ${dialect.gridType}& grid;`,
        ...fixed.map((constant) => `const ${dialect.parameterType}& ${name(constant)};`),
        ...residents.map((resident) => this.declaration(resident, 'later')),
      ]),
      '};',
    ];
  }

  private layout(tensor: DistributedTensor): string[] {
    return [braces(tensor.shape), this.dialect.distribution(tensor)];
  }

  private declaration(tensor: DistributedTensor, allocation: 'now' | 'later'): string {
    const given = [...this.dialect.temporaryContext, ...this.layout(tensor)];
    if (allocation === 'later') given.push(braces(tensor.order), 'ew::later');
    else if (!hasNaturalOrder(tensor)) given.push(braces(tensor.order));
    // Braces, because a name before a parenthesis could be a macro's.
    return `${this.dialect.temporaryType} ${this.name(tensor)}${braces(given)};`;
  }

  /** Steps, with the loops around them and the lives of their temporaries. */
  private part(part: Nested<Stretch>, declared: Set<DistributedTensor>): string[] {
    const { dialect, name } = this;
    const free = (tensor: DistributedTensor): string => dialect.free(tensor, name);
    if ('loop' in part) {
      const { loop } = part;
      const [scope, depth] = [new Set(declared), nestOf(loop.parent).length];
      const pass = passName(depth);
      const bound = loop.order ? `${loop.order} ${passName(depth - 1)}` : `< ${loop.count}`;
      return [
        '',
        `for (ew::Size ${pass} = 0; ${pass} ${bound}; ++${pass}) {`,
        ...indent(part.parts.flatMap((inner) => this.part(inner, scope)).slice(1)),
        '}',
        ...(lastOf(part).ends.get(loop) ?? []).map(free),
      ];
    }
    const allocate = (tensor: DistributedTensor): string => {
      if (declared.has(tensor)) return dialect.reallocate(tensor, name);
      declared.add(tensor);
      return this.declaration(tensor, 'now');
    };
    return part.item.steps.flatMap(({ step, allocates, frees }) => [
      '',
      comment(`${step.equation}  (cost ${costText(step.cost)})`),
      ...(allocates ? [allocate(writtenTensor(step))] : []),
      ...this.statements(step),
      ...frees.map(free),
    ]);
  }

  private statements(operation: Step): string[] {
    const { dialect, name } = this;
    const { grid } = this.program;
    return match(operation)
      .with({ op: 'allocate' }, () => [])
      .with({ op: P.union('slice', 'insert') }, (cut) => [
        printCut(cut, name, passName(nestOf(cut.loop).length - 1)),
      ])
      .with({ op: 'repack' }, (step) => [printRepacking(step, name)])
      .with({ op: 'contract' }, (step) => [
        dialect.contraction?.(step, name) ?? printContraction(step, name, grid),
      ])
      .with(
        { op: 'elementwise' },
        (step) => dialect.elementwise?.(step, name) ?? printElementwise(step, name),
      )
      .otherwise((transfer) => [dialect.transfer(transfer, name, grid)]);
  }

  private driver(): string[] {
    const { fixed, varying, parameters } = this;
    const { grid, inputs, outputs, memoryLimit = Infinity } = this.program;
    const row = (tensor: DistributedTensor): string => {
      const { name, shape, distribution } = tensor;
      const fields = [name, `${fileStem(name)}.npy`].map(stringLiteral);
      fields.push(braces(shape), braces(distribution.map(braces)));
      return `${braces(fixed.includes(tensor) ? [...fields, 'true'] : fields)},`;
    };
    const tables = [inputs, outputs].flatMap((all) => ['{', ...indent(all.map(row)), '},']);
    const argument = (of: DistributedTensor): string => `*tensors[${parameters.indexOf(of)}]`;
    const list = (used: Tensors): string => `const auto*${used.length > 0 ? ' tensors' : ''}`;
    return [
      'const eggwright::Signature signature{',
      ...indent([`${braces(grid)},`, ...tables, `${memoryLimit < Infinity},`]),
      '};',
      `const auto prepare = [](const auto& grid, ${list(fixed)}) {`,
      ...indent([call(`return new plans::${this.type}`, 'grid', ...fixed.map(argument))]),
      '};',
      `const auto call = [](auto& plan, ${list(varying)}) {`,
      ...indent([call('plan', ...varying.map(argument))]),
      '};',
      `return eggwright::drive<eggwright::${this.dialect.runtime}>(argc, argv, signature, prepare, call);`,
    ];
  }
}
