// Graph algorithms in two styles: products over a semiring, and bulk-synchronous vertex programs.
export { type Clustering, clusteringCoefficients } from './algorithms/clustering.js';
export {
  NegativeCycleError,
  type PathOptions,
  type ShortestPaths,
} from './algorithms/relaxation.js';
export { shortestPaths } from './algorithms/paths.js';
export { type Components, connectedComponents } from './algorithms/connected.js';
export { type PageRank, pageRank, type PageRankOptions } from './algorithms/page-rank.js';
export { breadthFirstSearch, type SearchTree } from './algorithms/search.js';
export { type AnyGraph, DistributedGraph } from './distributed/graph.js';
export type { DistributionOptions, PartOptions } from './distributed/options.js';
export { type EdgeList, type EdgeOptions, Graph } from './graph.js';
export type { GraphOptions, GraphRun, GraphTarget, SetUpOptions, Traffic } from './job.js';
export {
  generateKronecker,
  type KroneckerEdges,
  kroneckerEdges,
  type KroneckerOptions,
} from './kronecker.js';
export {
  type DenseProduct,
  multiply,
  type ProductOptions,
  type Semiring,
  type SemiringName,
  type SparseProduct,
  type SparseVector,
} from './semiring.js';
export { readSnap, type SnapEdges, type SnapOptions } from './snap.js';
export {
  runVertexProgram,
  type StepContext,
  type Vertex,
  type VertexProgram,
  type VertexProgramOptions,
  type VertexProgramResult,
} from './vertex-program.js';
