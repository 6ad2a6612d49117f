// The program of a worker. The build turns it into text, so that no bundler has to find a file.
import { Member } from './member.js';

export type Message =
  /** The first. A worker with a slot helps, and the one without leads the calls that must not block. */
  | { readonly memory: WebAssembly.Memory; readonly slot: number }
  /** With no module, that one is no longer needed. */
  | { readonly id: number; readonly module?: WebAssembly.Module }
  | { readonly id: number; readonly entry: number; readonly job: number };

/** The leader answers its first message and each call: with nothing, or with what went wrong. */
export function serve(port: Pick<MessagePort, 'onmessage' | 'postMessage'>): void {
  let member: Member;
  let [slot, read] = [0, 0];
  port.onmessage = ({ data }: MessageEvent<Message>) => {
    if ('memory' in data) {
      [member, slot] = [new Member(data.memory, true), data.slot];
      if (slot === 0) port.postMessage('');
    } else if ('job' in data) {
      try {
        member.lead(data.id, data.entry, data.job);
        port.postMessage('');
      } catch (error) {
        port.postMessage(String(error));
      }
    } else if (data.module) member.learn(data.id, data.module);
    else member.forget(data.id);
    if (slot > 0) member.help(slot, ++read);
  };
}
