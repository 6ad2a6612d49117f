// The messages to and from the module. wasm/egglog/src/host.rs has the same in Rust.

export interface Position {
  readonly file: string;
  /** In bytes of UTF-8. */
  readonly offset: number;
}

/** The columns of a `NamedGraph`. */
export interface Columns {
  readonly firstNode: number[];
  readonly firstChild: number[];
  readonly children: number[];
  readonly costs: number[];
  readonly roots: number[];
  readonly classIds: string[];
  readonly ops: string[];
}

export interface Failure {
  readonly reason: 'program' | 'file' | 'check' | 'failed';
  readonly message: string;
  readonly at: Position | null;
}

export type Order =
  { run: { file: string; text: string; sharesGraphs: boolean; surveys: boolean } } | 'serialize';

export type Answer = { Ok: string | null } | { Err: string } | number[];

/** After one of these the instance is gone. `late` and `aborted` come from our side. */
export type Ending = { kind: 'full' | 'late' | 'aborted' } | { kind: 'panic'; text: string };

export type Event =
  | { kind: 'command'; at: Position }
  | { kind: 'output'; text: string }
  | { kind: 'warning'; text: string }
  | { kind: 'extracted'; term: string; treeCost: number }
  | { kind: 'survey'; graph: Columns }
  | { kind: 'read'; path: string; isProgram: boolean }
  | { kind: 'write'; path: string; text: string; appends: boolean }
  | { kind: 'choose'; graph: Columns; choices: number[] }
  | { kind: 'done'; failure: Failure | null }
  | { kind: 'serialized'; json: string }
  | Ending;
