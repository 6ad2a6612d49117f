// The front end and the random generator read the format independently. Here NumPy evaluates what
// the one has parsed, and must arrive at what the other expects.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { checkSpecification, parseTensors } from '../../domains/tensor/syntax/index.js';
import { hasNumpy } from '../toolchains.js';
import { randomProblem } from './random.js';

const EVALUATE = `
import json, sys
import numpy as np

def evaluate(node, extents, values):
    if node['kind'] == 'reference':
        return values[node['name']]
    total = 0
    for addend in node['addends']:
        operands = [np.ones([extents[index] for index in node['indices']]), node['indices']]
        for factor in addend['factors']:
            value = evaluate(factor['operand'], extents, values)
            operands += [1 / value if factor['divides'] else value, factor['operand']['indices']]
        total = total + addend['coefficient'] * np.einsum(*operands, node['indices'])
    return total

answers = []
for problem in json.load(sys.stdin):
    values = {each['name']: np.reshape(each['data'], each['shape']) for each in problem['inputs']}
    for equation in problem['equations']:
        values[equation['name']] = evaluate(equation['sum'], equation['extents'], values)
    answers.append({name: values[name].ravel().tolist() for name in problem['outputs']})
json.dump(answers, sys.stdout)
`;

test.skipIf(!hasNumpy)('random problems agree with numpy.einsum', () => {
  const problems = Array.from({ length: 300 }, (_, seed) => randomProblem(seed));
  const parsed = problems.map(({ text, inputs }) => {
    const equations = checkSpecification(parseTensors(text));
    expect(equations.inputs.map(({ name }) => name).sort()).toEqual(Object.keys(inputs).sort());
    return {
      ...equations,
      inputs: equations.inputs.map((input) => ({ ...input, data: [...inputs[input.name].data] })),
    };
  });
  const printed = execFileSync('python3', ['-X', 'utf8', '-c', EVALUATE], {
    input: JSON.stringify(parsed),
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  const answers: Record<string, number[]>[] = JSON.parse(printed);
  problems.forEach(({ text, expected }, seed) => {
    expect(Object.keys(answers[seed]).sort(), text).toEqual(Object.keys(expected).sort());
    for (const [name, { data }] of Object.entries(expected)) {
      const answer = answers[seed][name];
      expect(answer, text).toHaveLength(data.length);
      expect(Math.max(...data.map((entry, k) => Math.abs(entry - answer[k]))), text).toBeLessThan(
        1e-10,
      );
    }
  });
});
