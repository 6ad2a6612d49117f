// A pipeline as one part of a search that `combine` makes of several domains.
import { planOf } from '../../driver/plan.js';
import { targetFor } from '../../driver/targets.js';
import { machineFor } from '../../emit/machine.js';
import type { CombinedData, Domain, OptimizeResult, Schedule, Term } from '../../src/index.js';
import { ownRoots, qualified } from '../../src/part.js';
import { images } from './compile.js';
import type { ImageOptions } from './optimize.js';
import type { Pipeline } from './pipeline.js';
import { choiceOf, type ImageChoice, type ImagePlan } from './plan.js';
import { imageDomain } from './search/domain.js';
import { PHASES } from './search/rules.js';

export interface ImagePart {
  /** It knows this one pipeline. */
  readonly domain: Domain;
  /** The order that its rules need. */
  readonly schedule: Schedule;
  /** The whole pipeline. `given` are the terms of other domains whose values it takes as inputs. */
  term(...given: readonly Term[]): Term;
  /** This part of the joint result. */
  plan(result: OptimizeResult<CombinedData>): ImagePlan;
}

export async function pipelinePart(
  pipeline: Pipeline,
  options: Pick<ImageOptions, 'target' | 'profile'>,
): Promise<ImagePart> {
  const builder = images<ImageChoice>(pipeline);
  const machine = await machineFor(targetFor(builder, options.target), options.profile);
  const { domain, root, scheduleOf } = imageDomain(pipeline, machine);
  const whole = qualified(domain, root);
  return {
    domain,
    schedule: PHASES,
    term: (...given) => ({ ...whole, children: given }),
    plan: (result) => planOf(builder, choiceOf(scheduleOf(ownRoots(domain, result, 1)[0]), result)),
  };
}
