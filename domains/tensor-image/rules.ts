// The bridge in the e-graph. One class is one stored value, and its nodes are the stages that give
// it. They cost nothing themselves: below each hang the classes of its own domain, and its sources.
import type { Bridges, CombinedData } from '../../src/combine.js';
import { component, defineComponents } from '../../src/components.js';
import type { Stage, Way } from './stages.js';
import type { Value } from './values.js';

const node = component<CombinedData>();

export const bridging = defineComponents({
  /** By its name. */
  value: node.attribute<string>().operands(0).interface(),
  stage: node.attribute<number>().operands(0).interface(),

  given: node.attribute<string>().operands(0).free(),
  /** One of the results of a stage. */
  result: node.attribute<string>().operands(1).free(),
  /** The roots of a stage in its own domain, and then the values that it reads. */
  run: node.attribute<number>().free(),
});

const { rewrite, terms } = bridging;

/** @param numbers Those of the stages that are in the e-graph. */
export function bridgesOf(
  ways: ReadonlyMap<Value, readonly Way[]>,
  numbers: ReadonlyMap<Stage, number>,
): Bridges {
  const byName = new Map([...ways].map(([{ name }, own]) => [name, own]));
  const offer = (step: Way['step']): NonNullable<Bridges['rules']>[number] =>
    rewrite(
      step,
      'value[?name]',
      ({ name }) =>
        byName.get(name)?.flatMap((way) => {
          const number = numbers.get(way.stage);
          return way.step === step && number !== undefined
            ? terms.result(name, terms.stage(number))
            : [];
        }),
      { produces: ['result', 'stage'] },
    );
  return {
    components: bridging.priced(),
    rules: [
      // An equation is the tensor domain's, and a convolution the image domain's.
      offer('define'),
      // Σⱼ f(conv(X, m))[i,j] w[j]: arithmetic after a convolution joins the kernel that reads it.
      offer('fuse-into-tensor'),
      // f(conv(g(X), m)) is one pipeline, where f and g work point by point.
      offer('fuse-into-image'),
      // conv(A B, u ⊗ v) = conv(A, u) conv(B, v), a product that joins the equations that read it.
      offer('move-mask'),
    ],
  };
}
