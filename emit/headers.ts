// The fixed C++ that lies beside emitted code. A bundler finds a file only by a literal URL, and
// then renames or inlines it, so each header is listed here under its own name.
import { ToolchainError } from '../src/errors.js';
import type { SourceFile } from './distributed/compiled.js';
import { inNode } from './host.js';

const PLACES: Readonly<Record<string, URL>> = {
  block: new URL('./distributed/cpp/eggwright_block.hpp', import.meta.url),
  contract: new URL('./distributed/cpp/eggwright_contract.hpp', import.meta.url),
  driver: new URL('./distributed/cpp/eggwright_driver.hpp', import.meta.url),
  files: new URL('./distributed/cpp/eggwright_files.hpp', import.meta.url),
  loops: new URL('./distributed/cpp/eggwright_loops.hpp', import.meta.url),
  mpi: new URL('./distributed/cpp/eggwright_mpi.hpp', import.meta.url),
  packing: new URL('./distributed/cpp/eggwright_packing.hpp', import.meta.url),
  rote: new URL('./distributed/cpp/eggwright_rote.hpp', import.meta.url),
  storage: new URL('./distributed/cpp/eggwright_storage.hpp', import.meta.url),
  tensor: new URL('./distributed/cpp/eggwright_tensor.hpp', import.meta.url),
  host: new URL('./distributed/host/eggwright_host.hpp', import.meta.url),
  graph_grid: new URL('./graphs/cpp/eggwright_graph_grid.hpp', import.meta.url),
  graph_kronecker: new URL('./graphs/cpp/eggwright_graph_kronecker.hpp', import.meta.url),
  graph_operators: new URL('./graphs/cpp/eggwright_graph_operators.hpp', import.meta.url),
  graph_packets: new URL('./graphs/cpp/eggwright_graph_packets.hpp', import.meta.url),
  graph_part: new URL('./graphs/cpp/eggwright_graph_part.hpp', import.meta.url),
  graph_run: new URL('./graphs/cpp/eggwright_graph_run.hpp', import.meta.url),
  graph_server: new URL('./graphs/cpp/eggwright_graph_server.hpp', import.meta.url),
  graph_session: new URL('./graphs/cpp/eggwright_graph_session.hpp', import.meta.url),
  graph_snap: new URL('./graphs/cpp/eggwright_graph_snap.hpp', import.meta.url),
  graph_text: new URL('./graphs/cpp/eggwright_graph_text.hpp', import.meta.url),
  cublas: new URL('./loops/cuda/eggwright_cublas.hpp', import.meta.url),
  cuda: new URL('./loops/cuda/eggwright_cuda.hpp', import.meta.url),
  transfer: new URL('./loops/cuda/eggwright_transfer.hpp', import.meta.url),
  cilk: new URL('./loops/eggwright_cilk.hpp', import.meta.url),
  math: new URL('./loops/eggwright_math.hpp', import.meta.url),
  openmp: new URL('./loops/eggwright_openmp.hpp', import.meta.url),
  boot: new URL('./ranks/eggwright_boot.hpp', import.meta.url),
  caller: new URL('./ranks/eggwright_caller.hpp', import.meta.url),
  channel: new URL('./ranks/eggwright_channel.hpp', import.meta.url),
  ocr: new URL('./tasks/cpp/eggwright_ocr.hpp', import.meta.url),
  ocr_machine: new URL('./tasks/cpp/eggwright_ocr_machine.hpp', import.meta.url),
  starpu: new URL('./tasks/cpp/eggwright_starpu.hpp', import.meta.url),
  starpu_bridge: new URL('./tasks/cpp/eggwright_starpu_bridge.hpp', import.meta.url),
  starpu_mpi: new URL('./tasks/cpp/eggwright_starpu_mpi.hpp', import.meta.url),
  starpu_mpi_blocks: new URL('./tasks/cpp/eggwright_starpu_mpi_blocks.hpp', import.meta.url),
  starpu_mpi_own: new URL('./tasks/cpp/eggwright_starpu_mpi_own.hpp', import.meta.url),
  starpu_session: new URL('./tasks/cpp/eggwright_starpu_session.hpp', import.meta.url),
  task_blas: new URL('./tasks/cpp/eggwright_task_blas.hpp', import.meta.url),
  task_body: new URL('./tasks/cpp/eggwright_task_body.hpp', import.meta.url),
  task_driver: new URL('./tasks/cpp/eggwright_task_driver.hpp', import.meta.url),
  task_faults: new URL('./tasks/cpp/eggwright_task_faults.hpp', import.meta.url),
  task_geometry: new URL('./tasks/cpp/eggwright_task_geometry.hpp', import.meta.url),
  task_graph: new URL('./tasks/cpp/eggwright_task_graph.hpp', import.meta.url),
  task_lists: new URL('./tasks/cpp/eggwright_task_lists.hpp', import.meta.url),
  task_records: new URL('./tasks/cpp/eggwright_task_records.hpp', import.meta.url),
  task_run: new URL('./tasks/cpp/eggwright_task_run.hpp', import.meta.url),
  tasks: new URL('./tasks/cpp/eggwright_tasks.hpp', import.meta.url),
};

/** @param name As in an `#include`, such as `eggwright_math.hpp`. */
export async function readHeader(name: string): Promise<SourceFile> {
  const url = PLACES[name.replace(/^eggwright_|\.hpp$/g, '')];
  if (url.protocol === 'file:' && inNode()) {
    const { readInstalledText } = await import('./native/machine.js');
    return { name, text: readInstalledText(url) };
  }
  const response = await fetch(url);
  if (!response.ok) throw new ToolchainError(`cannot load ${url}: status ${response.status}`);
  return { name, text: await response.text() };
}

/** The source, and then those of our headers that it includes, directly or not. */
export async function withHeaders(source: SourceFile): Promise<SourceFile[]> {
  const files = [source];
  for (const { text } of files)
    for (const [, name] of text.matchAll(/^#include "(eggwright_\w+\.hpp)"/gm)) {
      if (!files.some((file) => file.name === name)) files.push(await readHeader(name));
    }
  return files;
}
