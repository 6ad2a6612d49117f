// The components of the image domain. One class is one stored image. It gains forms, then loop nests
// that take in more and more of the images before it, and at last passes, which are nests with a
// schedule. A nest's children are the images that it loads, so the extractor settles which are stored.
import { component, defineComponents } from '../../../src/components.js';
import type { NestPlace } from './nests.js';
import type { Blocking } from './tiles.js';

/** An image of one of the graphs. */
type Place = { readonly graph: number; readonly image: number };

type Scheduled = Blocking & { readonly nest: NestPlace };

const node = component();

export const localization = defineComponents({
  /** The whole pipeline. Its operands are the terms of other domains that give its inputs. */
  steps: node.interface(),
  /** Those of one graph. */
  outputs: node.attribute<number>().operands(0).interface(),
  image: node.attribute<Place>().operands(0).interface(),
  /** Its operands only bring the stages before it into the e-graph. */
  form: node.attribute<Place & { readonly form: number }>().interface(),
  loop: node.attribute<NestPlace>().operands(0).interface(),
  nest: node.attribute<NestPlace>().interface(),
  region: node.attribute<Pick<Scheduled, 'nest' | 'split'>>().interface(),

  /** The outputs of one graph after another, and then the operands of `steps`. */
  rounds: node.attribute<readonly number[]>().free(),
  /** Outputs that have a pass each. */
  apart: node.attribute<number>().free(),
  input: node.attribute<Place>().operands(0).free(),
  pass: node.attribute<Scheduled>().cost(({ attribute }) => attribute.seconds),
});
